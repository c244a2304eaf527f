package link

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/configref"
	"github.com/fleetroll/fleetroll/agent/workload"
)

// outline is what every pass needs to know of a template.
type outline struct {
	images map[string]string
	needs  []configref.Ref
}

// outline saves reading a template that the last pass has outlined.
func (m *member) outline(ctx context.Context, digest string) (outline, error) {
	known, isKnown := m.outlines[digest]
	if !isKnown {
		known, isKnown = m.lastOutlines[digest]
	}
	if !isKnown {
		template, err := m.template(ctx, digest)
		if err != nil {
			return outline{}, err
		}
		known = outline{images: template.Images(), needs: configref.Of(template)}
	}
	m.outlines[digest] = known
	return known, nil
}

// imagesOf returns the images of some templates, by digest. One that has been
// deleted has none, and matters only once it has to be written.
func (m *member) imagesOf(ctx context.Context, digests ...string) (map[string]map[string]string, error) {
	images := map[string]map[string]string{}
	for _, digest := range without(digests, []string{""}) {
		outline, err := m.outline(ctx, digest)
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		images[digest] = outline.images
	}
	return images, nil
}

// shortagesOf checks what some templates need, by digest.
func (m *member) shortagesOf(ctx context.Context, digests ...string) map[string]workload.MissingRefs {
	shortages := map[string]workload.MissingRefs{}
	for _, digest := range without(digests, []string{""}) {
		if outline, err := m.outline(ctx, digest); err != nil {
			shortages[digest] = workload.MissingRefs{Unchecked: err.Error()}
		} else {
			shortages[digest] = configref.Check(ctx, m.access.Pass, m.assignment.Spec.Namespace, outline.needs)
		}
	}
	return shortages
}
