package v1alpha1

import (
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/fleetroll/fleetroll/apis/internal/spelling"
)

// UnmarshalJSON also takes bounds without quotes, and times as numbers of seconds.
func (a *Analysis) UnmarshalJSON(data []byte) error {
	type fields Analysis
	return json.Unmarshal(data, &struct {
		*fields
		spelling.Gate
	}{(*fields)(a), spelling.GateOf(&a.Min, &a.Max, &a.Interval, &a.InitialDelay)})
}
