package text

import "testing"

func TestLine(t *testing.T) {
	for name, test := range map[string]struct {
		text  string
		limit int
		want  string
	}{
		"keeps text that fits exactly":         {"pod is ready", 12, "pod is ready"},
		"joins lines and trims":                {" pod\n\tis  ready\r\n", 99, "pod is ready"},
		"drops what steers a terminal":         {"a\x1b[2Jb\u009bc\u202ed", 99, "a [2Jb c d"},
		"marks a cut, within the limit":        {"pod is not ready", 9, "pod is..."},
		"never cuts a character in two":        {"größer", 6, "gr..."},
		"drops bytes that are not text":        {"a\xffb", 99, "a b"},
		"measures the line, and not its input": {"a      b", 3, "a b"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Line(test.text, test.limit); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestEnds(t *testing.T) {
	for text, want := range map[string]string{"pod\nis up": "pod is up", "pod is not ready": "pod...ady", "größer als groß": "gr...oß"} {
		if got := Ends(text, 9); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCount(t *testing.T) {
	for number, want := range map[int]string{0: "0 pods", 1: "1 pod", 2: "2 pods"} {
		if got := Count(number, "pod"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestInBrackets(t *testing.T) {
	for detail, want := range map[string]string{"": "", "why": " (why)"} {
		if got := InBrackets(detail); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
