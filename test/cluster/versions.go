package cluster

import (
	"fmt"
	"os"
	"regexp"

	"github.com/fleetroll/fleetroll/test/checkout"
)

// VersionVariable names the environment variable with the Version of every cluster whose Options have none.
const VersionVariable = "FLEETROLL_KUBERNETES"

// Version is a minor version of Kubernetes that the Makefile installs, such as 1.33. In 1.33-as-1.31,
// that one emulates another. Empty is the Makefile's KUBERNETES_VERSION.
type Version string

var versionForm = regexp.MustCompile(`^(\d+\.\d+)(?:-as-(\d+\.\d+))?$`)

// controlPlane holds the paths of one version's servers, and the flags that they all take.
type controlPlane struct {
	apiServer, controllerManager, scheduler string
	flags                                   []string
}

func findControlPlane(version Version) (found controlPlane, err error) {
	if version == "" {
		version = Version(os.Getenv(VersionVariable))
	}
	prefix := "conda"
	if version != "" {
		parts := versionForm.FindStringSubmatch(string(version))
		if parts == nil {
			return found, fmt.Errorf("%s: %q is not a version such as 1.33 or 1.33-as-1.31", VersionVariable, version)
		}
		prefix = "kubernetes-" + parts[1]
		if emulated := parts[2]; emulated != "" {
			found.flags = []string{"--emulated-version=" + emulated}
		}
	}
	for name, path := range map[string]*string{
		"kube-apiserver":          &found.apiServer,
		"kube-controller-manager": &found.controllerManager,
		"kube-scheduler":          &found.scheduler,
	} {
		if *path, err = checkout.Program(prefix+"/bin/"+name, "tools"); err != nil {
			return found, err
		}
	}
	return found, nil
}
