package gitops

import "testing"

// tool applies a repository to one member.
type tool interface {
	project() project
	// follow has the tool apply the repository from now on.
	follow(in *place, git *repository)
	// notify tells it of a commit, as a webhook of the Git server would.
	notify(in *place)
	progress(in *place, head commit) progress
}

// progress is how far a tool has got with a commit. Once it has ended, the tool is free for the next.
type progress struct {
	Begun, Ended, Succeeded bool
	// Health and Sync are Argo CD's.
	Health, Sync string
	Detail       string
}

// setup is a tool as a team has set it up.
type setup struct {
	name string
	tool tool
	// after is the annotation of an object that Argo CD applies once the others are healthy.
	after string
}

// The intervals are usual ones, so nothing here goes on because a wait has timed out.
var (
	postSyncHook  = setup{name: "PostSyncHook", tool: application{installation: stockArgoCD}, after: "argocd.argoproj.io/hook: PostSync"}
	laterSyncWave = setup{name: "LaterSyncWave", tool: application{installation: stockArgoCD}, after: `argocd.argoproj.io/sync-wave: "1"`}
	fluxKustomize = setup{name: "Kustomization", tool: kustomization{timing: "interval: 10m"}}
	fluxHelm      = setup{name: "HelmRelease", tool: helmRelease{timing: "interval: 10m"}}

	serverSideHook = setup{name: "ServerSideApplyWithHook", tool: application{installation: stockArgoCD, policy: serverSideApply}, after: postSyncHook.after}

	waitingTools = []setup{postSyncHook, laterSyncWave, fluxKustomize, fluxHelm}
)

const serverSideApply = "syncOptions: [ServerSideApply=true]"

// These apply again while a step waits: Argo CD has no hook, and Flux is as it is once a step has outlasted its timeout.
var (
	plainArgoCD = setup{name: "Application", tool: application{installation: stockArgoCD}}

	applyingTools = []setup{
		plainArgoCD,
		{name: "ServerSideApplication", tool: application{installation: stockArgoCD, policy: serverSideApply}},
		{name: "Kustomization", tool: kustomization{timing: "interval: 5s, timeout: 30s"}},
		{name: "HelmRelease", tool: helmRelease{timing: "interval: 5s, timeout: 20s, driftDetection: {mode: enabled}"}},
	}
)

// withEach runs a test for each setup, side by side.
func withEach(t *testing.T, setups []setup, test func(*testing.T, setup)) {
	t.Helper()
	t.Parallel()
	for _, each := range setups {
		t.Run(each.name, func(t *testing.T) {
			t.Parallel()
			test(t, each)
		})
	}
}

// aloneAndInFleet runs a test with a Rollout in Git, and under a FleetRollout.
func aloneAndInFleet(t *testing.T, setups []setup, test func(*shop)) {
	t.Helper()
	t.Parallel()
	for name, open := range map[string]func(*testing.T, setup) *shop{"Rollout": newShop, "FleetRollout": newFleetShop} {
		t.Run(name, func(t *testing.T) {
			withEach(t, setups, func(t *testing.T, each setup) { //nolint:thelper // It is the test.
				test(open(t, each))
			})
		})
	}
}
