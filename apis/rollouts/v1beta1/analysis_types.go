package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Analysis is a query whose value must stay within bounds at every step.
type Analysis struct {
	MetricGate `json:",inline"`

	// query is PromQL for an instant vector or a scalar. Each series is judged.
	// It may name {{.Namespace}}, {{.Name}}, {{.Workload}}, {{.RolloutID}},
	// {{.PodTemplateHash}} and {{.StableHash}}.
	// +required
	Query Query `json:"query"`
}

// Query is PromQL with variables.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=4096
type Query string

// MetricGate says where and how often a value is measured, and what it must be.
type MetricGate struct {
	// name tells the gate from the others in status and messages.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$`
	Name string `json:"name"`
	// source names a Prometheus that the operator has configured. It is never a
	// URL. The default is the source named default.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$`
	Source string `json:"source,omitempty"`
	// min is the lowest good value, a number with or without quotes. Set min, max or both.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	Min string `json:"min,omitempty"`
	// max is the highest good value, a number with or without quotes. Set min, max or both.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	Max string `json:"max,omitempty"`
	// interval is the time between measurements, from 1s to 24h. A number is in seconds. The default is 30s.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	Interval string `json:"interval,omitempty"`
	// initialDelay is the time from when a step is ready to its first
	// measurement, for pods that warm up. It may be up to 24h. The default is none.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	InitialDelay string `json:"initialDelay,omitempty"`
	// successes is the number of good measurements that each step needs. The default is 3.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	Successes int32 `json:"successes,omitempty"`
	// failureLimit is the number of bad measurements that each step tolerates. The default is none.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	FailureLimit int32 `json:"failureLimit,omitempty"`
}

// AnalysisStatus says where a metric gate stands at the current step.
type AnalysisStatus struct {
	// name is the gate's name.
	// +optional
	Name string `json:"name,omitempty"`
	// query is the query as it is sent.
	// +optional
	Query string `json:"query,omitempty"`
	// hash identifies the gate. An edit starts its counts anew.
	// +optional
	Hash string `json:"hash,omitempty"`
	// phase is Pending, Measuring, Inconclusive, Passed or Failed.
	// +optional
	Phase AnalysisPhase `json:"phase,omitempty"`
	// message says why the last measurement was not good, if it was not.
	// +optional
	Message string `json:"message,omitempty"`
	// successes counts the good measurements at this step.
	// +optional
	Successes int32 `json:"successes,omitempty"`
	// failures counts the bad measurements at this step.
	// +optional
	Failures int32 `json:"failures,omitempty"`
	// nextTime is when the next measurement is due.
	// +optional
	NextTime *metav1.MicroTime `json:"nextTime,omitempty"`
	// inconclusiveSince is set while measurements bring no data or errors. The
	// progress deadline counts from it.
	// +optional
	InconclusiveSince *metav1.MicroTime `json:"inconclusiveSince,omitempty"`
	// measurements are the last 20, oldest first, those of earlier steps included.
	// +optional
	// +listType=atomic
	Measurements []Measurement `json:"measurements,omitempty"`
}

// AnalysisPhase sums a metric gate up in a word.
type AnalysisPhase string

const (
	// AnalysisPending means that there is nothing to measure yet.
	AnalysisPending AnalysisPhase = "Pending"
	// AnalysisMeasuring means that more good measurements are needed.
	AnalysisMeasuring AnalysisPhase = "Measuring"
	// AnalysisInconclusive means that the last measurement brought no data or an error.
	AnalysisInconclusive AnalysisPhase = "Inconclusive"
	// AnalysisPassed means that enough measurements were good, and so was the last.
	AnalysisPassed AnalysisPhase = "Passed"
	// AnalysisFailed means that more measurements were bad than are tolerated.
	AnalysisFailed AnalysisPhase = "Failed"
)

// Measurement is one look at a gate's value.
type Measurement struct {
	// time is when it was judged.
	// +optional
	Time metav1.Time `json:"time,omitzero"`
	// step is the step that it was taken at.
	// +optional
	Step int32 `json:"step,omitempty"`
	// outcome is Good, Bad, NoData or Error. Only the first two are counted.
	// +optional
	Outcome MeasurementOutcome `json:"outcome,omitempty"`
	// value is a finite number: of several series, the one that did worst. It is
	// unset unless the outcome is Good or Bad.
	// +optional
	Value string `json:"value,omitempty"`
}

// MeasurementOutcome is how a measurement was judged.
type MeasurementOutcome string

// The outcomes of a measurement. Only Good and Bad are counted.
const (
	MeasurementGood   MeasurementOutcome = "Good"
	MeasurementBad    MeasurementOutcome = "Bad"
	MeasurementNoData MeasurementOutcome = "NoData"
	MeasurementError  MeasurementOutcome = "Error"
)
