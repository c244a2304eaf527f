// Package spelling reads the fields that a manifest may write in more than one way, such as
// max: 0.01 for "0.01", into the one form that the Go types have. hack/spellings widens their schemas.
package spelling

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/json"
)

// Number is text that may be written without quotes. It takes any value, and leaves it to
// validation: one object that could not be read would fail every list of its kind.
type Number string

// UnmarshalJSON implements json.Unmarshaler.
func (n *Number) UnmarshalJSON(data []byte) error {
	if isText(data) {
		return json.Unmarshal(data, (*string)(n))
	}
	*n = Number(data)
	return nil
}

// Duration is text such as 30s, which may be written as a number of seconds.
type Duration string

// UnmarshalJSON implements json.Unmarshaler.
func (d *Duration) UnmarshalJSON(data []byte) error {
	err := (*Number)(d).UnmarshalJSON(data)
	if _, notNumber := strconv.Atoi(string(*d)); notNumber == nil {
		*d += "s"
	}
	return err
}

// Seconds is a number that may be written as a duration, such as 10m. A part of a second rounds up.
type Seconds int32

// UnmarshalJSON implements json.Unmarshaler.
func (s *Seconds) UnmarshalJSON(data []byte) error {
	if !isText(data) {
		return json.Unmarshal(data, (*int32)(s))
	}
	var written Duration
	if err := written.UnmarshalJSON(data); err != nil {
		return err
	}
	duration, err := time.ParseDuration(string(written))
	if err != nil || duration < 0 || duration > math.MaxInt32*time.Second {
		return fmt.Errorf("%.32s is no duration for a pause: write seconds, or a time such as 90s, 10m or 1h30m", data)
	}
	*s = Seconds(math.Ceil(duration.Seconds()))
	return nil
}

// Gate hides the fields of a metric gate when both are embedded in one struct, since it lies less deep.
type Gate struct {
	Min          *Number   `json:"min"`
	Max          *Number   `json:"max"`
	Interval     *Duration `json:"interval"`
	InitialDelay *Duration `json:"initialDelay"`
}

// GateOf returns a Gate that reads into these fields.
func GateOf(lowest, highest, interval, initialDelay *string) Gate {
	return Gate{(*Number)(lowest), (*Number)(highest), (*Duration)(interval), (*Duration)(initialDelay)}
}

func isText(data []byte) bool {
	return bytes.HasPrefix(data, []byte(`"`))
}
