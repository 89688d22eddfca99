package main

import (
	"strconv"
	"strings"
)

// The tables. An empty field is a null.

func employee(w *writer, i int) {
	w.i(i + 1).end()
	switch first, last := w.pick(firstNames), surnames[w.leaning(len(surnames))]; {
	case w.percent(4):
		w.s(last).s(", ").s(first)
	case w.below(200) == 0:
		w.s(first).s(` "`).s(w.pick(firstNames)).s(`" `).s(last)
	default:
		w.s(first).s(" ").s(last)
	}
	w.text()
	w.s(w.popular(departments)).text()
	state := w.leaning(len(states))
	w.s(states[state]).end()
	w.date(y2024 - w.leaning(10000)).end()
	if !w.percent(2) {
		w.fixed(2_800_000+w.leaning(22_000_000)-state*9_000, 2)
	}
	w.end()
}

func weblogRows() int { return scaled(750_000) }

func request(w *writer, i int) {
	w.time(y2024*day+i*(91*day)/weblogRows()+w.below(30), "T").s(".").padded(w.below(1000), 3).end()
	w.hex(8).s("-").hex(4).s("-4").hex(3).s("-a").hex(3).s("-").hex(12).end()
	visitor := w.leaning(weblogRows() / 3)
	h := mix(uint64(visitor) + *seed<<32)
	w.s("10.").i(int(h & 255)).s(".").i(int(h >> 8 & 255)).s(".").i(int(h >> 16 & 255)).end()
	if !w.percent(30) {
		w.i(1_000_000 + visitor*13).end()
	} else {
		w.end()
	}
	w.s(w.pick(methods)).end()
	w.s(w.popular(hosts)).end()
	switch k := w.below(10); {
	case k < 4:
		w.s("/api/v").i(w.between(1, 3)).s("/").s(w.popular(resources))
		if w.percent(70) {
			w.s("/").i(w.zipf(5_000_000))
		}
	case k < 7:
		w.s("/products/").s(w.pick(words)).s("-").i(w.zipf(20_000))
	case k < 9:
		w.s("/static/").hex(8).s([]string{".js", ".css", ".png", ".woff2"}[w.below(4)])
	default:
		w.s("/")
	}
	w.end()
	if w.percent(35) {
		w.s("q=").s(w.popular(words)).s("&page=").i(1 + w.zipf(40))
		if w.percent(40) {
			w.s("&utm_source=").s(towns[w.zipf(200)])
		}
	}
	w.end()
	w.s([]string{"HTTP/1.1", "HTTP/2", "HTTP/2", "HTTP/3"}[w.below(4)]).end()
	switch k := w.below(100); {
	case k < 78:
		w.i(200)
	case k < 95:
		w.i([]int{201, 204, 301, 302, 304, 304, 400, 401, 403, 404, 404, 429}[w.below(12)])
	default:
		w.i([]int{500, 500, 502, 503, 504}[w.below(5)])
	}
	w.end()
	w.i(120 + w.zipf(4_000_000)).end()
	w.fixed(800+w.zipf(3_000_000), 3).end()
	if w.percent(55) {
		w.s("https://").s(w.popular(hosts)).s("/").s(w.popular(words))
	}
	w.end()
	before, after, _ := strings.Cut(w.popular(agents), "#")
	w.s(before).i(w.between(100, 131)).s(after).end()
	w.s(w.popular(countries)).end()
	w.s("edge-").padded(w.below(48), 2).end()
	w.s([]string{"HIT", "HIT", "MISS", "BYPASS"}[w.below(4)]).end()
	w.s(strconv.FormatBool(w.percent(93))).end()
}

func groupRows() int { return scaled(3_600_000) }

func group(w *writer, _ int) {
	w.s("id").padded(w.between(1, 100), 3).end()
	w.s("id").padded(w.between(1, 100), 3).end()
	w.s("id").padded(w.between(1, groupRows()/4), 10).end()
	w.i(w.between(1, 100)).end()
	w.i(w.between(1, 100)).end()
	w.i(w.between(1, groupRows()/4)).end()
	w.i(w.between(1, 5)).end()
	w.i(w.between(1, 15)).end()
	if !w.percent(3) {
		w.fixed(w.below(100_000_000), 6)
	}
	w.end()
}

func lineItem(w *writer, i int) {
	part, quantity := w.between(1, 200_000), w.between(1, 50)
	ordered := y1992 + int(mix(uint64(i/4)+*seed<<32)%2406)
	shipped := ordered + w.between(1, 121)
	received := shipped + w.between(1, 30)
	w.i(i/32*32 + i/4%8 + 1).end()
	w.i(part).end()
	w.i(w.between(1, 10_000)).end()
	w.i(i%4 + 1).end()
	w.i(quantity).end()
	w.fixed(quantity*(90_000+part/10%20_001+100*(part%1000)), 2).end()
	w.fixed(w.between(0, 10), 2).end()
	w.fixed(w.between(0, 8), 2).end()
	returned, status := "N", "O"
	if received <= y1995 {
		returned = []string{"R", "A"}[w.below(2)]
	}
	if shipped <= y1995 {
		status = "F"
	}
	w.s(returned).end()
	w.s(status).end()
	w.date(shipped).end()
	w.date(ordered + w.between(30, 90)).end()
	w.date(received).end()
	w.s(w.pick(shipNotes)).end()
	w.s(w.pick(shipModes)).end()
	w.words(w.between(1, 5))
	if w.percent(10) {
		w.s(", ").words(w.between(1, 3))
	}
	w.text()
}

const productRows, storeRows = 20_000, 600

func saleRows() int     { return scaled(3_000_000) }
func customerRows() int { return scaled(200_000) }

// saleID rises with i and leaves gaps.
func saleID(i int) int   { return 10_000_000 + i*20 + int(mix(uint64(i)+*seed<<32)%19) }
func saleTime(i int) int { return y2023*day + i*(730*day)/saleRows() }

func sale(w *writer, i int) {
	quantity := 1 + w.zipf(24)
	w.i(saleID(i)).end()
	w.time(saleTime(i)+w.below(600), " ").end()
	w.i(1 + shuffled(w.leaning(customerRows()), customerRows())).end()
	w.i(1 + w.leaning(productRows)).end()
	w.i(1 + w.below(storeRows)).end()
	w.i(quantity).end()
	w.fixed(quantity*(99+w.leaning(30_000)), 2).end()
	if w.percent(20) {
		w.i(1 + w.zipf(300))
	}
	w.end()
}

func customer(w *writer, i int) {
	first, last := w.pick(firstNames), surnames[w.leaning(len(surnames))]
	w.i(i + 1).end()
	w.s(first).s(" ").s(last).text()
	w.s(w.pick(words)).i(w.below(100)).s("@example.com").end()
	w.i(1 + w.zipf(9000)).s(" ").s(w.pick(towns)).s(" St, ").s(w.popular(towns)).text()
	w.s(w.popular(countries)).end()
	w.s(w.popular(segments)).end()
	w.date(y2015 + w.below(2900)).end()
}

func product(w *writer, i int) {
	w.i(i + 1).end()
	w.s(title(w.pick(words))).s(" ").words(w.between(1, 3))
	if w.percent(5) {
		w.s(" ").i(w.between(5, 65)).s(`"`)
	}
	w.text()
	w.s(categories[w.leaning(len(categories))]).text()
	w.s(towns[w.leaning(800)]).end()
	w.fixed(50+w.leaning(9_000), 2).end()
}

func store(w *writer, i int) {
	w.i(i + 1).end()
	w.s(w.pick(towns)).end()
	w.s(w.pick(states)).end()
	w.s(w.pick(regions)).end()
	w.i(w.between(80, 9000)).end()
}

func shipment(w *writer, i int) {
	of := shuffled(i, saleRows())
	if w.percent(2) {
		w.i(10_000_000 + of*20 + 19).end() // no sale has this number
	} else {
		w.i(saleID(of)).end()
	}
	w.s(w.popular(carriers)).end()
	w.date(saleTime(of)/day + 1 + w.zipf(20)).end()
	if !w.percent(5) {
		w.fixed(20+w.zipf(60_000), 3)
	}
	w.end()
	w.fixed(199+w.leaning(6000), 2).end()
}

func review(w *writer, i int) {
	w.i(i + 1).end()
	w.i(1 + w.leaning(productRows)).end()
	w.i(5 - w.leaning(5)).end()
	w.time(y2023*day+w.below(730*day), " ").end()
	w.s(w.pick(surnames)).s(", ").s(w.pick(firstNames)).quoted()
	w.s(title(w.popular(words))).s(" ").words(w.between(1, 6)).quoted()
	for n := 1 + w.leaning(12); n > 0; n-- {
		w.s(title(w.popular(words))).s(" ").words(w.between(2, 9))
		if w.percent(40) {
			w.s(", ").words(w.between(2, 6))
		}
		if w.percent(15) {
			w.s(` "`).words(w.between(1, 3)).s(`"`)
		}
		w.s([]string{".", ".", ".", "!", "?"}[w.below(5)])
		if n > 1 {
			w.s([]string{" ", " ", " ", " ", "\n", "\n\n"}[w.below(6)])
		}
	}
	w.quoted()
	if !w.percent(40) {
		w.i(w.zipf(500))
	}
	w.end()
}

func document(w *writer, i int) {
	w.i(i + 1).end()
	w.s(w.popular(countries)).end()
	w.s(title(w.popular(words))).s(" ").words(4 + w.leaning(120)).end()
}

func tripRows() int { return scaled(6_000_000) }

func trip(w *writer, i int) {
	start := y2023*day + i*(365*day)/tripRows() + w.below(900)
	distance := 20 + w.leaning(w.between(300, 4000))
	fare := 300 + distance*5/2 + w.below(400)
	payment, tip := w.zipf(len(payments)), 0
	if payment != 1 {
		tip = fare * w.below(26) / 100
	}
	w.i(5_000_000_000 + i*3 + w.below(3)).end()
	w.time(start, " ").end()
	w.time(start+60+distance*2+w.below(600), " ").end()
	w.s(towns[w.leaning(260)]).end()
	w.s(towns[w.leaning(260)]).end()
	if !w.percent(4) {
		w.i(1 + w.zipf(6))
	}
	w.end()
	w.fixed(distance, 2).end()
	w.s(payments[payment]).end()
	w.fixed(fare, 2).end()
	w.fixed(tip, 2).end()
}

func eventRows() int { return scaled(850_000) }

func event(w *writer, i int) {
	kind := w.popular(eventTypes)
	w.s(`{"id":`).i(i + 1)
	w.s(`,"time":"`).time(y2024*day+i*(60*day)/eventRows()+w.below(60), "T")
	w.s(`","user_id":`).i(1 + w.leaning(400_000))
	w.s(`,"type":"`).s(kind).s(`"`)
	country, device := w.popular(countries), w.popular(devices)
	if w.percent(85) { // two producers, which order their keys differently
		w.s(`,"country":"`).s(country).s(`","device":"`).s(device).s(`"`)
	} else {
		w.s(`,"device": "`).s(device).s(`", "country": "`).s(country).s(`"`)
	}
	w.s(`,"page":"/`).s(w.popular(resources)).s("/").s(w.popular(words)).s(`"`)
	if kind == "search" {
		w.s(`,"query":"`).words(w.between(1, 3)).s([]string{"", "", ` \"exact\"`, ` caf\u00e9`}[w.below(4)]).s(`"`)
	}
	if w.percent(30) {
		w.s(`,"context":{"type":"`).s(w.popular(words)).s(`","tags":["`).s(w.popular(words)).s(`","`).s(w.popular(words)).s(`"],"ab":`).i(w.below(8)).s("}")
	}
	if w.percent(25) {
		w.s(`,"value":`).fixed(1+w.leaning(50_000), 2)
	} else if w.percent(20) {
		w.s(`,"value":null`)
	}
	w.s(`,"duration_ms":`).i(5 + w.zipf(60_000))
	w.s(`,"logged_in":`).s(strconv.FormatBool(w.percent(60))).s("}").end()
}

func measureRows() int { return scaled(1_400_000) }

func measure(w *writer, i int) {
	session := writer{rng: rng{uint64(w.below(measureRows()/4)) + *seed<<32}, b: w.b}
	w.b = session.hex(8).s("-").hex(4).s("-4").hex(3).s("-b").hex(3).s("-").hex(12).b
	w.end()
	w.time(y2024*day+i*(30*day)/measureRows(), "T").end()
	w.double(90).end()
	w.double(180).end()
	w.double(4000).end()
}

// numbered returns a header of n columns.
func numbered(n int) string {
	names := make([]string, n)
	for c := range names {
		names[c] = "c" + strconv.Itoa(c)
	}
	return strings.Join(names, ",")
}

// cells makes rows of an id and then ints, decimals, words and dates in turn, of which a share is null.
func cells(columns, nullPercent int) func(*writer, int) {
	return func(w *writer, i int) {
		w.i(i + 1).end()
		for c := 1; c < columns; c++ {
			switch {
			case w.percent(nullPercent):
			case c%4 == 1:
				w.i(w.zipf(100_000))
			case c%4 == 2:
				w.fixed(w.leaning(1_000_000), 2)
			case c%4 == 3:
				w.s(towns[w.zipf(500)])
			default:
				w.date(y2015 + w.below(3000))
			}
			w.end()
		}
	}
}

var foreign = list("город|новости|сегодня|погода|Москва|έρευνα|πόλη|καιρό|東京|天気|今日の|ニュース|서울|날씨|été|journée|über|Wetter|mañana|ciudad|città|şehir|thành|phố|the|news")

func article(w *writer, i int) {
	w.i(i + 1).end()
	w.s(w.popular(countries)).end()
	for _, n := range []int{w.between(3, 9), 20 + w.leaning(500)} {
		for w.s(w.pick(foreign)); n > 1; n-- {
			w.s(" ").s(w.pick(foreign))
		}
		w.end()
	}
}

// visit has keys of which a few take most rows.
func visit(w *writer, i int) {
	w.i(i + 1).end()
	if w.percent(40) {
		w.i(1).end() // everyone who is not signed in
	} else {
		w.i(1 + w.zipf(customerRows())).end()
	}
	w.s("/").s(w.popular(words)).end()
	w.i(w.zipf(100_000)).end()
}
