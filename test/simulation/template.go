package simulation

import (
	"strconv"
	"strings"
	"sync"

	"github.com/fleetroll/fleetroll/agent/workload"
)

const (
	// container is the name of the workload's only container.
	container = "app"
	// restart is what `kubectl rollout restart` adds to a template.
	restart = "-r"
	// injection is what a second mutating webhook adds, once for each upgrade that it has had.
	injection = "-i"
)

// template names a whole pod template: an image, and a dash and a letter for each other change, as in v1-c-r.
type template = string

func imageOf(t template) string {
	image, _, _ := strings.Cut(t, "-")
	return image
}

func withImage(t template, image string) template {
	return image + strings.TrimPrefix(t, imageOf(t))
}

// contentOf leaves out restarts and what admission adds, which are no part of any release.
func contentOf(t template) template {
	return strings.ReplaceAll(withoutRestarts(t), injection, "")
}

func withoutRestarts(t template) template {
	return strings.ReplaceAll(t, restart, "")
}

// settingsOf returns all of a template's content but its image.
func settingsOf(t template) string {
	return withImage(contentOf(t), "")
}

func isRestartOf(a, b template) bool {
	return contentOf(a) == contentOf(b)
}

// podTemplateOf returns the template as the API has it.
func podTemplateOf(t template) workload.Template {
	metadata := map[string]any{"labels": map[string]any{"app": name}}
	if last := strings.LastIndex(t, restart); last >= 0 {
		metadata["annotations"] = map[string]any{"kubectl.kubernetes.io/restartedAt": t[len(imageOf(t)) : last+len(restart)]}
	}
	spec := map[string]any{"containers": []any{map[string]any{"name": container, "image": imageOf(t), "workingDir": settingsOf(t)}}}
	if version := strings.Count(t, injection); version > 0 {
		spec["runtimeClassName"] = strconv.Itoa(version)
	}
	return workload.Template{"metadata": metadata, "spec": spec}
}

// All histories share these, since a template's digest never changes.
var digestByTemplate, templateByDigest sync.Map

func digestOf(t template) string {
	known, _ := digestByTemplate.Load(t)
	digest, isKnown := known.(string)
	if !isKnown {
		digest = podTemplateOf(t).Digest()
		templateByDigest.Store(digest, t)
		digestByTemplate.Store(t, digest)
	}
	return digest
}

// templateOf returns the template of a revision, which is a digest, or under a plugin the template's name.
func templateOf(revision string) template {
	known, _ := templateByDigest.Load(revision)
	if t, isKnown := known.(template); isKnown {
		return t
	}
	return revision
}
