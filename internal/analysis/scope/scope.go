// Package scope limits a query to the series of one namespace.
//
// Sources speak several dialects of PromQL, and a parser for one prints what another reads otherwise. So a query
// keeps its own text, and only gains matchers. Any name where an operand belongs is taken for a selector, and
// whatever could hide one from that rule is refused.
package scope

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	comparisons = []string{"==", "!=", "<", "<=", ">", ">="}
	operators   = []string{"+", "-", "*", "/", "%", "^", "and", "or", "unless", "atan2", "if", "ifnot", "default"}
	plainLabel  = regexp.MustCompile(`^[a-zA-Z_]\w*$`)
)

// Limit returns a query in which every selector also requires a label to be the namespace.
func Limit(query, label, namespace string) (string, error) {
	if namespace == "" {
		// An empty matcher would select the series that lack the label.
		return "", errors.New("the query belongs to no namespace")
	}
	tokens, err := tokenize(query)
	if err != nil {
		return "", err
	}
	r := &rewriter{rest: tokens, label: label, namespace: namespace}
	r.expression()
	if r.rest[0].kind != end {
		r.unexpected()
	}
	if r.err != nil {
		return "", r.err
	}
	return r.out.String(), nil
}

// rewriter copies tokens as it reads them. After an error it sees only the end.
type rewriter struct {
	rest             []token
	label, namespace string
	out              strings.Builder
	err              error
}

func (r *rewriter) expression() {
	for r.operand(); r.operator(); {
		r.operand()
	}
}

func (r *rewriter) operand() {
	for r.is("+", "-") {
		r.take()
	}
	switch next := r.rest[0]; {
	case r.accept("("):
		r.arguments()
	case r.is("{"):
		r.matchers()
	case next.kind == number, next.kind == text, r.is("inf", "nan"):
		r.take()
	case next.kind == word:
		r.named()
	default:
		r.unexpected()
	}
	r.suffixes()
}

// named reads a call or a selector.
func (r *rewriter) named() {
	switch name := strings.ToLower(r.take().text); {
	case name == "with" && r.is("("):
		r.fail(errors.New("a WITH template cannot be limited to a namespace: write it out"))
	case name == "info" && r.is("("):
		r.fail(errors.New("info() reads series that the query does not select: join with target_info instead"))
	case r.accept("by", "without"):
		r.labels()
		r.expect("(")
		r.arguments()
	case r.accept("("):
		r.arguments()
	case r.is("{"):
		r.matchers()
	default:
		r.out.WriteString("{" + r.matcher() + "}")
	}
}

func (r *rewriter) suffixes() {
	for {
		switch {
		case r.accept("by", "without"):
			r.labels()
		case r.rest[0].kind == window, r.is("keep_metric_names", "anchored", "smoothed"):
			r.take()
		default:
			return
		}
	}
}

// operator reads what stands between two operands, if anything does. A modifier counts only
// where every dialect takes it for one: in "up @ bool - 1", VictoriaMetrics reads a series named bool.
func (r *rewriter) operator() bool {
	switch {
	case r.accept("offset", "@", "limit"):
		return true
	case r.accept(comparisons...):
		r.accept("bool")
	case !r.accept(operators...):
		return false
	}
	if r.accept("on", "ignoring") {
		r.labels()
		if r.accept("group_left", "group_right") && r.is("(") {
			r.labels()
		}
	}
	for r.is("fill", "fill_left", "fill_right") && r.rest[1].text == "(" {
		r.named()
	}
	return true
}

func (r *rewriter) arguments() {
	r.list(r.expression)
}

func (r *rewriter) labels() {
	r.expect("(")
	r.list(func() { r.name() })
}

// list reads up to the end of parentheses that are open.
func (r *rewriter) list(item func()) {
	for !r.is(")") {
		if item(); !r.accept(",") {
			break
		}
	}
	r.expect(")")
}

// matchers adds ours to each alternative, of which VictoriaMetrics allows several: {a="1" or b="2"}.
func (r *rewriter) matchers() {
	r.expect("{")
	separator := ""
	for !r.is("}") {
		r.condition()
		separator = ","
		if r.is("or") {
			r.out.WriteString(separator + r.matcher())
		}
		if !r.accept(",", "or") {
			break
		}
		separator = ""
	}
	r.out.WriteString(separator + r.matcher())
	r.expect("}")
}

// condition reads a matcher, or a metric's name in quotes.
func (r *rewriter) condition() {
	name := r.name()
	if name.kind == text && r.is(",", "or", "}") {
		return
	}
	operator := r.expect("=", "!=", "=~", "!~")
	if r.rest[0].kind != text {
		r.unexpected()
	}
	operand := r.take()
	if label, _ := name.value(); label != r.label {
		return
	}
	// Both matchers together would select nothing, which "or vector(0)" turns into a good value.
	if matches, err := admits(operator.text, operand, r.namespace); err != nil {
		r.fail(err)
	} else if !matches {
		r.fail(fmt.Errorf("%s%s%.64s can match nothing, as the query sees only %s", name.text, operator.text, operand.text, r.matcher()))
	}
}

func admits(operator string, operand token, namespace string) (bool, error) {
	value, err := operand.value()
	matches := value == namespace
	if err == nil && strings.HasSuffix(operator, "~") {
		matches, err = regexp.MatchString("^(?:"+value+")$", namespace)
	}
	return matches != strings.HasPrefix(operator, "!"), err
}

func (r *rewriter) matcher() string {
	if plainLabel.MatchString(r.label) {
		return r.label + "=" + strconv.Quote(r.namespace)
	}
	return strconv.Quote(r.label) + "=" + strconv.Quote(r.namespace)
}

func (r *rewriter) name() token {
	if kind := r.rest[0].kind; kind != word && kind != text {
		r.unexpected()
	}
	return r.take()
}

// is looks at the next token. Keywords have no case.
func (r *rewriter) is(texts ...string) bool {
	return slices.Contains(texts, strings.ToLower(r.rest[0].text))
}

func (r *rewriter) accept(texts ...string) bool {
	found := r.is(texts...)
	if found {
		r.take()
	}
	return found
}

func (r *rewriter) expect(texts ...string) token {
	if !r.is(texts...) {
		r.unexpected()
	}
	return r.take()
}

func (r *rewriter) take() token {
	next := r.rest[0]
	if next.kind != end {
		r.out.WriteString(next.space + next.text)
		r.rest = r.rest[1:]
	}
	return next
}

func (r *rewriter) unexpected() {
	if next := r.rest[0]; next.kind == end {
		r.fail(errors.New("the query ends too soon"))
	} else {
		read := r.out.String()
		r.fail(fmt.Errorf("%.24q cannot follow %q in PromQL", next.text, read[max(0, len(read)-24):]))
	}
}

func (r *rewriter) fail(err error) {
	if r.err == nil {
		r.err, r.rest = err, []token{{kind: end}}
	}
}
