package hold_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/statefulset"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const partition = "spec.updateStrategy.rollingUpdate.partition"

func template(image string) workload.Template {
	return workload.Template{"spec": map[string]any{"containers": []any{map[string]any{"name": "app", "image": image}}}}
}

func with(object *unstructured.Unstructured, fields kube.Fields) *unstructured.Unstructured {
	object = object.DeepCopy()
	fields.ApplyTo(object)
	return object
}

func withImage(object *unstructured.Unstructured, image string) *unstructured.Unstructured {
	return with(object, kube.Fields{"spec.template": map[string]any(template(image))})
}

func manifest(image string) *unstructured.Unstructured {
	return withImage(&unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"revisionHistoryLimit": int64(10)}}}, image)
}

func admit(g Gomega, stored, incoming *unstructured.Unstructured) *unstructured.Unstructured {
	adapter := statefulset.Partition()
	held, err := hold.Apply(adapter, stored, hold.Intent(adapter, stored, incoming), workload.Hold{Rollout: "web", Style: rollouts.StylePartition})
	g.Expect(err).NotTo(HaveOccurred())
	return held
}

// atStep returns v2 held over v1, with the partition moved as the engine moves it.
func atStep(g Gomega, moved int64, swap *hold.TemplateSwap) *unstructured.Unstructured {
	held := with(admit(g, manifest("v1"), manifest("v2")), kube.Fields{partition: moved})
	record := hold.Of(held)
	record.Overrides[partition], record.Swap = moved, swap
	encoded, err := json.Marshal(record)
	g.Expect(err).NotTo(HaveOccurred())
	kube.SetAnnotation(held, rollouts.HoldAnnotation, string(encoded))
	return held
}

func TestWritesDuringAHold(t *testing.T) {
	g := NewWithT(t)
	stepped := atStep(g, 2, nil)
	stepped.SetResourceVersion("7")
	swapped := withImage(atStep(g, 0, &hold.TemplateSwap{Template: template("v2")}), "v1")

	type outcome struct {
		InForce, Owners           string
		Partition, OwnerPartition any
	}
	for name, test := range map[string]struct {
		stored, incoming *unstructured.Unstructured
		want             outcome
	}{
		"the same manifest keeps the step": {stepped, manifest("v2"), outcome{"v2", "v2", int64(2), nil}},
		"a new template starts at no pods": {stepped, manifest("v3"), outcome{"v3", "v3", int64(32767), nil}},
		"the owner's partition is saved":   {stepped, with(stepped, kube.Fields{partition: int64(1)}), outcome{"v2", "v2", int64(2), int64(1)}},
		"a second call of the webhook does not take its own override for the owner's": {
			stepped, admit(g, stepped, manifest("v3")), outcome{"v3", "v3", int64(32767), nil},
		},
		"nor does it forget the owner's edit": {
			stepped, admit(g, stepped, with(stepped, kube.Fields{partition: int64(1)})), outcome{"v2", "v2", int64(2), int64(1)},
		},
		"a copy from an earlier step is not the owner's word": {atStep(g, 1, nil), stepped, outcome{"v2", "v2", int64(1), nil}},
		"the same manifest keeps the swap":                    {swapped, manifest("v2"), outcome{"v1", "v2", int64(0), nil}},
		"a patch of another field keeps the swap":             {swapped, with(swapped, kube.Fields{"spec.replicas": int64(9)}), outcome{"v1", "v2", int64(0), nil}},
		"a new template ends the swap":                        {swapped, withImage(swapped, "v3"), outcome{"v3", "v3", int64(32767), nil}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			held := admit(g, test.stored, test.incoming)
			owned := hold.AsOwnerWrote(held)
			g.Expect(outcome{
				InForce:        workload.TemplateInForce(held).Images()["app"],
				Owners:         hold.TemplateOf(held).Images()["app"],
				Partition:      kube.Field(held, partition),
				OwnerPartition: kube.Field(owned, partition),
			}).To(Equal(test.want))
			g.Expect(workload.TemplateInForce(owned)).To(Equal(hold.TemplateOf(held)))
			g.Expect(hold.Of(held).From).To(Equal(template("v1").Digest()))

			before := held.DeepCopy()
			g.Expect(hold.Of(held).OwnersView(held)).To(Equal(owned))
			g.Expect(hold.Of(held).TemplateDigest(held)).To(Equal(hold.TemplateOf(held).Digest()))
			g.Expect(held).To(Equal(before), "reading must not change the workload")
		})
	}
}

func TestADamagedRecordIsNoHold(t *testing.T) {
	for _, record := range []string{
		`null`, `{}`, `{"style": "Partition"}`, `{"saved": {"spec.paused": null}}`,
		`{"style": "Partition", "saved": {"metadata.name": "other"}}`,
		`{"style": "Partition", "saved": {"spec.selector.matchLabels": null}}`,
		`{"style": "Partition", "saved": {"spec.paused": null}, "guard": {}}`,
	} {
		object := manifest("v1")
		kube.SetAnnotation(object, rollouts.HoldAnnotation, record)
		NewWithT(t).Expect(hold.Of(object)).To(BeNil(), record)
	}
}

func TestACopyTakenMidReleaseLosesItsPins(t *testing.T) {
	g := NewWithT(t)
	intent := hold.Intent(statefulset.Partition(), manifest("v2"), atStep(g, 2, nil))
	g.Expect(intent).To(Equal(manifest("v2")))
}

func TestTheStableTemplateIsKeptWhereHistoryIsNot(t *testing.T) {
	g := NewWithT(t)
	g.Expect(hold.Of(admit(g, manifest("v1"), manifest("v2"))).Origin).To(BeNil())

	forgetful := with(manifest("v1"), kube.Fields{"spec.revisionHistoryLimit": nil})
	held := admit(g, forgetful, withImage(forgetful, "v2"))
	g.Expect(hold.Of(admit(g, held, withImage(held, "v3"))).Origin).To(Equal(template("v1")))
}
