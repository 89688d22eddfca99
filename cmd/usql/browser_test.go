//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/internal/need"
)

// tab is a page of a server, in Chromium.
type tab struct {
	*server
	ctx       context.Context
	downloads string
}

func openTab(t *testing.T) *tab {
	if testing.Short() {
		t.Skip("Chromium is slow")
	}
	need.Programs(t, "chromium")
	program := must(exec.LookPath("chromium"))
	b := &tab{server: newSite(t).startServer(), downloads: t.TempDir()}
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(cancel)
	ctx, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.WSURLReadTimeout(4*time.Minute), // a busy machine takes longer than the usual 20 s to start it
		chromedp.ExecPath(program), chromedp.WindowSize(1280, 1000), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(stop)
	b.ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	check(chromedp.Do(b.ctx, chromedp.Navigate(b.url)))
	must(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads}))
	return b
}

// holds waits until an expression is true. Evaluating fails while a page loads, and is then tried again.
func (b *tab) holds(format string, args ...any) {
	b.t.Helper()
	expression := fmt.Sprintf(format, args...)
	b.until(expression, func() bool {
		is, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		return is
	})
}

// find is an expression for the first element of a selector that has some text.
func find(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.textContent.includes(%q))", selector, text)
}

func (b *tab) sees(selector, text string) {
	b.t.Helper()
	b.holds("%s?.checkVisibility()", find(selector, text))
}

// click finds and clicks in one step, since a live page may change between two.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	b.holds("(e => e?.checkVisibility() && !e.disabled && !e.ariaBusy && !e.click())(%s)", find(selector, text))
}

// enter replaces a field's text, as pasting does.
func (b *tab) enter(selector, text string) {
	b.t.Helper()
	b.holds("(e => e && (e.focus(), e.select(), document.execCommand('insertText', false, %q)))(document.querySelector(%q))", text, selector)
}

func (b *tab) signIn(token string) {
	b.t.Helper()
	b.enter("[name=token]", token)
	b.click("button", "Sign in")
}

const (
	// markup would make an element if it were parsed, and plain says that nothing has.
	markup = `<img id=x src=x onerror=alert(1)>`
	plain  = `!document.getElementById("x")`
	totals = `DECLARE EXTERNAL @out = "none";
@in = EXTRACT k string, n int FROM "/In/` + markup + `.csv" USING Extractors.Csv(skipFirstNRows: 1);
@sums = SELECT k, SUM(%s) AS total FROM @in GROUP BY k;
OUTPUT @sums TO "/" + @out + ".csv" ORDER BY total USING Outputters.Csv(outputHeader: true, quoting: false, rowDelimiter: "\n");
OUTPUT @sums TO "/chart.svg" USING Outputters.Chart(kind: "bar", x: "k", y: "total");`
)

func TestThePagesInChromium(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	b.signIn("not the token")
	b.sees("[role=alert]", "token is wrong")
	b.signIn(adminToken)
	b.sees("main", "No jobs yet")
	b.uploadAFile()
	b.submitAScript()
	b.downloadTheResult()
	b.watchAndCancel()
	b.makeASchedule()
	b.becomeAReader()
}

func (b *tab) uploadAFile() {
	b.click("header a", "Data")
	b.click("button", "New folder")
	b.enter("dialog input", "In")
	b.click("dialog button", "Make the folder")
	b.click("td a", "In")
	b.sees("main", "This folder is empty")
	file := writeFile(b.t.TempDir(), markup+".csv", "k,n\n"+markup+",1\nb,2\n"+markup+",3\n")
	check(chromedp.Do(b.ctx, chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{file})))
	b.click("td a", markup+".csv")
	b.sees("h1", markup)
	b.sees(".grid td", markup)
	b.holds(plain)
}

func (b *tab) submitAScript() {
	b.click("header a", "Editor")
	b.enter("textarea", fmt.Sprintf(totals, "wrong"))
	b.click("button", "Check")
	b.sees(".line.failed:nth-child(3)", "no column wrong")
	b.enter("textarea", fmt.Sprintf(totals, "n"))
	b.enter("[data-parameter=out]", "totals")
	b.enter("[name=job]", markup)
	b.click("button", "Submit")
	b.sees(".title", markup+"Succeeded")
	b.sees(".node.stage.succeeded", "3 → ")
	b.sees(".node.input", markup)
	b.holds(plain)
}

func (b *tab) downloadTheResult() {
	b.click(".node.output", "chart.svg")
	b.holds(`document.querySelector("dialog img")?.naturalWidth`)
	b.click("dialog [aria-label=Close]", "")
	b.click(".node.output", "totals.csv")
	b.sees("dialog td", markup)
	b.holds(plain)
	b.click("dialog a", "Download")
	b.until("the result is downloaded", func() bool {
		text, _ := os.ReadFile(filepath.Join(b.downloads, "totals.csv"))
		return string(text) == "k,total\nb,2\n"+markup+",4\n"
	})
}

func (b *tab) watchAndCancel() {
	b.click("header a", "Jobs")
	b.sees("td a", markup)
	b.holds(plain)
	b.submit(api.Submission{Name: "unending", Script: unending, Limits: api.Limits{Threads: 1}})
	b.click("td a", "unending") // which the list has heard of by itself
	b.sees(".node.stage.running", "rows")
	shown := must(chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.querySelector(".canvas").textContent`)))
	b.holds(`document.querySelector(".canvas").textContent !== %q`, shown)
	b.click("main button", "Cancel")
	b.click("dialog button", "Stop the job")
	b.sees(".title", "Cancelled")
	b.holds("!history.back()")
	b.sees("h1", "Jobs")
}

func (b *tab) makeASchedule() {
	b.click("header a", "Editor")
	b.click(".heading a", "Schedule")
	b.enter("[name=name]", "nightly")
	b.enter("[name=cron]", "@yearly")
	b.click("button", "Save")
	b.click("button", "Pause")
	b.click("button", "Resume")
	b.click("button", "Run now")
	b.sees("td .badge", "Succeeded")
}

func (b *tab) becomeAReader() {
	b.click("header a", "Tokens")
	b.click("button", "New token")
	b.enter("dialog input", markup)
	b.click("dialog button", "Make the token")
	b.sees(".secret", "")
	secret := must(chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.querySelector(".secret").textContent`)))
	b.click("header a", "Data")
	b.sees("button", "Upload")
	b.click("[aria-label='Sign out']", "")
	b.signIn(secret)
	b.sees("td a", "totals.csv") // the address outlasts signing in
	b.sees(".who", markup)
	b.holds("%s && !%s && !%s && !%s", plain, find("button", "Upload"), find("header a", "Editor"), find("header a", "Tokens"))
}
