package query

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzRender reads a value back out of each kind of string. PromQL's escapes are Go's.
func FuzzRender(f *testing.F) {
	for _, value := range []string{"shop", `a"} or up{b="`, `a'\`, "a`b", "\\'\"\n#", ".*|", "{{.Value}}", "\xff\x00é"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, quote := range []string{`"`, `'`, "`"} {
			for _, operator := range []string{"=", "=~"} {
				before := `up{a="#\""} # it's` + "\nor up{b" + operator + quote
				rendered, err := Render(before+"{{.Value}}"+quote+"}", Variables{"Value": value})
				if err != nil {
					if value != "" && (quote != "`" || !strings.Contains(value, quote)) {
						t.Errorf("%q in %s is refused: %v", value, quote, err)
					}
					continue
				}
				read, rest := readString(t, strings.TrimPrefix(rendered, before), quote[0])
				if rest != "}" || operator == "=" && read != value || operator == "=~" && utf8.ValidString(value) && !isLiteral(read, value) {
					t.Errorf("%q became %s", value, rendered)
				}
			}
		}
	})
}

// readString returns the value of a string that is open, and what follows its end.
func readString(t *testing.T, open string, quote byte) (value, rest string) {
	t.Helper()
	if quote == '`' {
		value, rest, _ = strings.Cut(open, "`")
		return value, rest
	}
	var read []byte
	for open[0] != quote {
		r, isWide, tail, err := strconv.UnquoteChar(open, quote)
		if err != nil || open[0] == '\n' {
			t.Fatalf("the string breaks at %q", open)
		}
		open = tail
		if isWide {
			read = utf8.AppendRune(read, r)
		} else {
			read = append(read, byte(r))
		}
	}
	return string(read), open[1:]
}

func isLiteral(pattern, value string) bool {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return false
	}
	prefix, isWhole := compiled.LiteralPrefix()
	// A literal ends at U+FFFD, which also stands for any invalid byte.
	return isWhole && prefix == value || strings.ContainsRune(value, utf8.RuneError) && compiled.FindString(value) == value
}
