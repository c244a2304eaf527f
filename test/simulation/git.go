package simulation

import (
	"cmp"
	"strings"
)

// repository is what a tool such as Argo CD applies to every cluster, each at its own pace.
type repository struct {
	commits int
	// template is the latest commit's, and previous that of the one before.
	template, previous template
	// heals is true if the tool applies it again whenever a workload differs.
	heals bool
}

func (w *world) addRepository() {
	w.git = &repository{heals: w.chance(0.6)}
	w.tell("person", "runs a tool that applies Git, healing=%t", w.git.heals)
	for _, c := range w.clusters {
		w.addActor(c.isOutOfSync, c.sync)
	}
}

// commit changes the image, or now and then only a setting.
func (w *world) commit(image string) {
	t := w.git.template
	switch {
	case t == "":
		t = image
	case !strings.HasPrefix(image, "good") && w.chance(0.25):
		t += "-g"
	default:
		t = withImage(t, image)
	}
	w.commitTemplate(t)
}

// revertCommit is `git revert`, or `helm rollback`.
func revertCommit(w *world, _ *cluster) {
	w.commitTemplate(cmp.Or(w.git.previous, "v0"))
}

func (w *world) commitTemplate(t template) {
	git := w.git
	git.commits, git.template, git.previous = git.commits+1, t, git.template
	w.tell("person", "commits %s", words(git.template, field("bad", w.badImages[imageOf(git.template)])))
}

// apply is all that the result of one depends on.
type apply struct {
	commit                              int
	workloadGeneration, grantGeneration int64
}

func (c *cluster) nextApply() apply {
	next := apply{commit: c.world.git.commits, workloadGeneration: c.deployment.latest().manifest.GetGeneration()}
	if rollout := c.rollout.latest(); rollout != nil {
		next.grantGeneration = rollout.Generation
	}
	return next
}

// isOutOfSync leaves out the applies that would only repeat the last, so that a history can come to rest.
func (c *cluster) isOutOfSync() bool {
	git, d := c.world.git, c.deployment.latest()
	return !d.missing && !c.refusesChanges() && (c.applied.commit < git.commits || git.heals && git.commits > 0 && !isRestartOf(d.template, git.template) && c.applied != c.nextApply())
}

func (c *cluster) sync() {
	t := c.world.git.template
	if stored := c.deployment.latest().template; isRestartOf(stored, t) {
		// An apply leaves the annotation of a restart alone.
		t = stored
	}
	c.write("git", t)
	c.applied = c.nextApply()
}
