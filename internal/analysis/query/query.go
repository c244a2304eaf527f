// Package query puts values into PromQL. Whatever a value holds, it stays text:
// it is escaped for the kind of string that it lands in.
package query

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Variables are the values that a query may name, as in {{.Namespace}}. Each is a
// string, or a []string that becomes a pattern for any of its items.
type Variables map[string]any

// maxLength has room for the names of the largest fleet, four times over.
const maxLength = 1 << 20

var (
	variable = regexp.MustCompile(`^\{\{\s*\.(\w+)\s*\}\}`)
	word     = regexp.MustCompile(`^\w+$`)
)

// Check says what is wrong with a query's brackets or its use of variables, whatever their values will be.
func Check(template string, known Variables) error {
	if strings.TrimSpace(template) == "" {
		return errors.New("the query is blank")
	}
	standIns := Variables{}
	for name, value := range known {
		standIns[name] = name
		if _, isList := value.([]string); isList {
			standIns[name] = []string{name}
		}
	}
	if _, err := Render(template, standIns); err != nil {
		return err
	}
	return checkBrackets(template)
}

// Render returns a query with its variables filled in. Comments stay as they are.
func Render(template string, values Variables) (string, error) {
	var rendered strings.Builder
	var at position
	for rest := template; rest != ""; {
		if at.isInComment() || !strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "{{{") {
			at.pass(rest[0])
			rendered.WriteByte(rest[0])
			rest = rest[1:]
			continue
		}
		match := variable.FindStringSubmatch(rest)
		if match == nil {
			return "", fmt.Errorf("%.24q is not a variable such as {{.Namespace}}", rest)
		}
		value, known := values[match[1]]
		if !known {
			return "", fmt.Errorf("%s is none of the variables %s", match[0], strings.Join(slices.Sorted(maps.Keys(values)), ", "))
		}
		escaped, err := at.write(value)
		if err != nil {
			return "", fmt.Errorf("%s %w", match[0], err)
		}
		rendered.WriteString(escaped)
		rest = rest[len(match[0]):]
		if rendered.Len()+len(rest) > maxLength {
			return "", fmt.Errorf("with %s filled in, the query has more than %d MiB", match[0], maxLength>>20)
		}
	}
	if at.isInString() {
		return "", fmt.Errorf("a string that opens with %c is never closed", at.opener)
	}
	return rendered.String(), nil
}

// position knows as much of PromQL's tokens as escaping needs.
type position struct {
	// opener is the quote of the open string, # in a comment, or else 0.
	opener byte
	// previous is the last byte that is outside strings and comments, and is not a space.
	previous       byte
	afterBackslash bool
}

func (p *position) pass(c byte) {
	switch {
	case p.afterBackslash:
		p.afterBackslash = false
	case p.isInComment():
		if c == '\n' || c == '\r' {
			p.opener = 0
		}
	case p.opener == 0 && strings.IndexByte("\"'`#", c) >= 0:
		p.opener = c
	case p.opener == 0:
		if c > ' ' {
			p.previous = c
		}
	case c == p.opener:
		p.opener = 0
	default:
		p.afterBackslash = c == '\\' && p.opener != '`'
	}
}

func (p *position) isInComment() bool {
	return p.opener == '#'
}

func (p *position) isInString() bool {
	return p.opener != 0 && !p.isInComment()
}

func (p *position) isInPattern() bool {
	return p.isInString() && p.previous == '~'
}

func (p *position) write(value any) (string, error) {
	items, isList := value.([]string)
	switch {
	case !isList:
		return p.escape(fmt.Sprint(value))
	case !p.isInPattern():
		return "", errors.New("is a pattern, and must be inside quotes after =~ or !~")
	}
	escaped := make([]string, len(items))
	for i, item := range items {
		var err error
		if escaped[i], err = p.escape(item); err != nil {
			return "", err
		}
	}
	return "(" + strings.Join(escaped, "|") + ")", nil
}

func (p *position) escape(value string) (string, error) {
	switch {
	case p.afterBackslash:
		return "", errors.New("cannot follow a backslash")
	case value == "":
		// An empty matcher would select the series that lack the label.
		return "", errors.New("has no value here")
	case !p.isInString() && !word.MatchString(value), p.opener == '`' && strings.Contains(value, "`"):
		return "", fmt.Errorf("is %.64q, and must be inside double quotes", value)
	case !p.isInString():
		return value, nil
	}
	if p.isInPattern() {
		value = regexp.QuoteMeta(value)
	}
	if p.opener == '`' {
		return value, nil
	}
	quoted := strconv.Quote(value)
	quoted = quoted[1 : len(quoted)-1]
	if p.opener == '\'' {
		// PromQL takes a backslash only before the string's own kind of quote.
		quoted = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`).Replace(quoted)
	}
	return quoted, nil
}
