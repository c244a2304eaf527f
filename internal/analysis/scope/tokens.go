package scope

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

type kind int

const (
	end kind = iota
	word
	number
	text
	// window is all of a range or a subquery's brackets, as in [5m:1m].
	window
	symbol
)

type token struct {
	kind kind
	// space is what comes before it, without comments.
	space, text string
}

var (
	// A comment ends at a carriage return for Prometheus, and not for VictoriaMetrics, so none is sent on.
	comment = regexp.MustCompile(`#[^\r\n]*`)
	space   = regexp.MustCompile(`^(?:[ \t\r\n]|#[^\r\n]*)*`)

	patterns = []struct {
		kind    kind
		pattern *regexp.Regexp
	}{
		{word, regexp.MustCompile(`^[a-zA-Z_:][\w:.]*`)},
		{number, regexp.MustCompile(`^(?:0[xX][\da-fA-F_]+|(?:\.?\d[\d_.]*(?:[eE][+-]?\d+)?(?i:ms|[kmgt]i?b?|[shdwyi])?)+)`)},
		{text, regexp.MustCompile(`^(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`]*`)")},
		{window, regexp.MustCompile(`^\[(?:[\d\s.:+\-*/%^(),]|\d(?:ms|[smhdwyi])|(?:step|range|min|max)\()*\]`)},
		{symbol, regexp.MustCompile(`^(?:[=!]~|[=!<>]=|[-+*/%^<>=@(){},])`)},
	}
)

// tokenize returns a query's tokens, the last of which is its end.
func tokenize(query string) ([]token, error) {
	var tokens []token
	for rest := query; ; {
		skipped := space.FindString(rest)
		rest = rest[len(skipped):]
		next := token{space: comment.ReplaceAllString(skipped, "")}
		if rest == "" {
			return append(tokens, next), nil
		}
		for _, candidate := range patterns {
			if next.text = candidate.pattern.FindString(rest); next.text != "" {
				next.kind = candidate.kind
				break
			}
		}
		if next.text == "" {
			return nil, fmt.Errorf("%.24q is not PromQL", rest)
		}
		rest = rest[len(next.text):]
		if next.text[0] == '`' {
			// VictoriaMetrics lets a backslash escape the closing quote of a raw string, and Prometheus does not.
			next.text = strconv.Quote(strings.Trim(next.text, "`"))
		}
		tokens = append(tokens, next)
	}
}

// value returns what a name or a string stands for.
func (t token) value() (string, error) {
	if t.kind != text {
		return t.text, nil
	}
	inner := t.text[1 : len(t.text)-1]
	// The escapes are Go's, which has no strings in single quotes.
	value, err := strconv.Unquote(`"` + strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `\'`, `'`, `"`, `\"`).Replace(inner) + `"`)
	if err != nil {
		return "", fmt.Errorf("the string %.24s has an unknown escape", t.text)
	}
	return value, nil
}
