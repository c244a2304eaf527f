package view

import (
	"fmt"
	"strconv"
	"strings"
)

const barWidth = 20

func number[N int | int32](n N) string {
	return strconv.Itoa(int(n))
}

// alarm is a count that should be zero.
func alarm(count int32) cell {
	if count > 0 {
		return cell{number(count), bad}
	}
	return cell{text: "0"}
}

// bar is empty only for nothing, and full only for everything.
func bar(done, all int, colour tone) cell {
	if done <= 0 || all <= 0 {
		return cell{strings.Repeat("░", barWidth), faint}
	}
	filled := max(1, min(done, all)*barWidth/all)
	return cell{strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled), colour}
}

// few names the first few, and counts the others.
func few(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
