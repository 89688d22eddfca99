package main

import (
	"math/bits"
	"slices"
	"strings"
)

func list(s string) []string { return strings.Split(s, "|") }

var (
	firstNames  = list("James|Mary|Wei|Priya|José|Olivia|Mohammed|Li|Anna|David|Sofía|Michael|Aiko|Fatima|Robert|Emma|Chloé|Daniel|Noah|Elizabeth|Ivan|Ngozi|Lucas|Mia|Christopher|Zoë|Omar|Hannah|Raj|Isabella|Tom|Yuki|Björn|Grace|Alexander|Amara|Ben|Charlotte|Diego|Eva|Kwame|Laura|Mateo|Nina|Patrick|Rosa|Samuel|Thandiwe|Victor|Jo")
	lastNames   = list("Smith|Johnson|Wang|Garcia|Patel|Brown|Nguyen|Kim|Müller|Williams|Rodriguez|O'Brien|Chen|Singh|Kowalski|Okafor|Hernández|Anderson|Ng|Van der Berg")
	departments = list("Sales|Engineering|Operations|Customer Support|Marketing|Finance|IT|Human Resources|Legal|Research, Development|Logistics|Facilities")
	states      = list("California|Texas|Florida|New York|Pennsylvania|Illinois|Ohio|Georgia|North Carolina|Michigan|New Jersey|Virginia|Washington|Arizona|Tennessee|Massachusetts|Indiana|Missouri|Maryland|Wisconsin|Colorado|Minnesota|South Carolina|Alabama|Louisiana|Kentucky|Oregon|Oklahoma|Connecticut|Utah|Iowa|Nevada|Arkansas|Mississippi|Kansas|New Mexico|Nebraska|Idaho|West Virginia|Hawaii|New Hampshire|Maine|Montana|Rhode Island|Delaware|South Dakota|North Dakota|Alaska|Vermont|Wyoming")
	countries   = list("US|IN|DE|GB|BR|JP|FR|CA|MX|AU|ES|IT|NL|KR|ID|PL|SE|TR|NG|ZA|AR|CH|SG|NO|IE|NZ|PT|EG|VN|CL")
	methods     = list("GET|GET|GET|GET|GET|GET|GET|POST|POST|PUT|DELETE|HEAD")
	hosts       = list("www.example.com|api.example.com|shop.example.com|m.example.com|static.example.net|accounts.example.com|eu.shop.example.org|docs.example.org")
	resources   = list("users|orders|products|search|carts|sessions|invoices|recommendations|reviews|inventory")
	agents      = list("Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/#.0.0.0 Safari/537.36|Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E#|Mozilla/5.0 (X11; Linux x86_64; rv:109.0) Gecko/20100101 Firefox/#.0|ShopApp/4.# (Android 14)|Mozilla/5.0 (compatible; ExampleBot/2.#; +http://example.com/about)|curl/8.#|python-requests/2.#|uptime-bot/1.#")
	categories  = list("Grocery|Electronics|Clothing|Home, Garden|Toys|Books|Sports|Health|Automotive|Music|Office|Pet Supplies")
	regions     = list("North|South|East|West|Central|Mountain|Pacific|Overseas")
	segments    = list("Consumer|Small Business|Corporate|Education|Government")
	carriers    = list("Post|Swift Parcel|BlueLine|Courier|Northern Freight|AirOne|Local")
	shipModes   = list("AIR|FOB|MAIL|RAIL|REG AIR|SHIP|TRUCK")
	shipNotes   = list("COLLECT COD|DELIVER IN PERSON|NONE|TAKE BACK RETURN")
	metrics     = list("temperature|humidity|pressure|co2|voltage|vibration")
	payments    = list("card|cash|wallet|voucher|dispute")
	eventTypes  = list("page_view|click|search|add_to_cart|scroll|purchase|login|share|logout|refund")
	devices     = list("android|ios|desktop|tablet|tv")
	common      = list("the|of|and|to|a|in|is|it|that|was|for|with|this|but|not|on|very|good|have|they|would|product|great|after|time|price|quality|works|bought|really|because|delivery|recommend|broken|refund|excellent|disappointed|café|naïve|größe|東京|спасибо")

	words, surnames, towns []string
)

func title(s string) string {
	if c := s[0]; 'a' <= c && c <= 'z' {
		return string(c-32) + s[1:]
	}
	return s
}

// invent extends the list to n different pronounceable words.
func invent(name string, have []string, n int, form func(string) string) []string {
	starts := list("b|c|d|f|g|h|k|l|m|n|p|r|s|t|v|w|br|ch|cl|gr|pl|sh|st|th|tr")
	vowels := list("a|e|i|o|u|a|e|i|o|ea|ou")
	ends := list("|||n|r|s|t|l|d|ng|ck|ly")
	r, seen := stream(name, 0), map[string]bool{}
	for _, w := range have {
		seen[w] = true
	}
	for have = slices.Clone(have); len(have) < n; {
		w := ""
		for k := 1 + r.below(min(4, 1+bits.Len(uint(len(have)))/5)); k > 0; k-- {
			w += r.pick(starts) + r.pick(vowels)
		}
		if w = form(w + r.pick(ends)); !seen[w] {
			seen[w] = true
			have = append(have, w)
		}
	}
	return have
}
