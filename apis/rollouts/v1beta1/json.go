package v1beta1

import (
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/fleetroll/fleetroll/apis/internal/spelling"
)

// UnmarshalJSON also takes a duration such as 10m.
func (p *Pause) UnmarshalJSON(data []byte) error {
	written := struct {
		Duration *spelling.Seconds `json:"duration"`
	}{(*spelling.Seconds)(p.Duration)}
	err := json.Unmarshal(data, &written)
	p.Duration = (*int32)(written.Duration)
	return err
}

// UnmarshalJSON also takes bounds without quotes, and times as numbers of seconds.
func (a *Analysis) UnmarshalJSON(data []byte) error {
	type fields Analysis
	return json.Unmarshal(data, &struct {
		*fields
		spelling.Gate
	}{(*fields)(a), spelling.GateOf(&a.Min, &a.Max, &a.Interval, &a.InitialDelay)})
}
