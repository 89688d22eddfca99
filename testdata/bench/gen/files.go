package main

import (
	"bufio"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// rows returns rows [from, to) of a table.
func rows(name string, sep byte, from, to int, row func(*writer, int)) []byte {
	w := &writer{rng: stream(name, from), sep: sep, b: make([]byte, 0, 64*(to-from))}
	for i := from; i < to; i++ {
		row(w, i)
		w.b[len(w.b)-1] = '\n'
	}
	return w.b
}

// sensors writes 2,000 files, <site>/<day>.csv, at every scale.
func sensors(dir string) error {
	perFile := max(6, int(2100**scale))
	for _, site := range towns[:20] {
		if err := os.MkdirAll(filepath.Join(dir, site), 0o755); err != nil {
			return err
		}
		for d := y2024; d < y2024+100; d++ {
			name := site + "/" + dates[d] + ".csv"
			r := stream(name, -1)
			n := r.between(perFile/2, perFile*3/2)
			body := rows(name, ',', 0, n, func(w *writer, i int) {
				metric := w.below(len(metrics))
				w.i(i * day / n).end()
				w.s("unit-").i(w.below(400)).end()
				w.s(metrics[metric]).end()
				if !w.percent(1) {
					w.fixed(w.below(60_000*(metric*metric+1))-15_000, 3)
				}
				w.end()
				w.s([]string{"ok", "suspect"}[w.below(25)/24]).end()
				w.i(w.between(5, 100)).end()
			})
			body = append([]byte("second,device,metric,reading,quality,battery\n"), body...)
			if err := os.WriteFile(filepath.Join(dir, name), body, 0o444); err != nil {
				return err
			}
		}
	}
	return nil
}

// file returns the function that writes a one-file table. Blocks of rows are
// made in parallel and written in order.
func file(name, header string, sep byte, n int, row func(*writer, int)) func(string) error {
	return func(path string) error {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
		if err != nil {
			return err
		}
		defer f.Close()
		buffer := bufio.NewWriterSize(f, 1<<20) // keeps its first error for Flush
		var to io.Writer = buffer
		if strings.Contains(filepath.Base(path), ".gz") {
			to = gzip.NewWriter(buffer)
		}
		if header != "" {
			io.WriteString(to, header+"\n")
		}
		const block = 8192
		blocks := make(chan chan []byte, 2*runtime.GOMAXPROCS(0))
		go func() {
			for from := 0; from < n; from += block {
				c := make(chan []byte, 1)
				blocks <- c
				go func(from int) { c <- rows(name, sep, from, min(n, from+block), row) }(from)
			}
			close(blocks)
		}()
		for c := range blocks {
			to.Write(<-c)
		}
		if z, ok := to.(*gzip.Writer); ok {
			z.Close()
		}
		if err := buffer.Flush(); err != nil {
			return err
		}
		return f.Close()
	}
}
