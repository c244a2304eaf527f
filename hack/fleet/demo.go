package main

import (
	"context"
	"fmt"
	"os"
	"time"
)

const (
	demoTimeout = 6 * time.Minute
	goodImage   = "shop/app:v2"
)

// act is one release of the demo.
type act struct {
	title     string
	kubectl   []string
	release   string
	wantPhase string
}

func demo(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, demoTimeout)
	defer cancel()

	dir, err := os.MkdirTemp("", "fleetroll-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	fmt.Println(startingMessage)
	s, err := startSandbox(ctx, dir)
	if err != nil {
		return err
	}
	defer s.stop()

	for _, a := range []act{
		{
			title:     "A good release moves through two waves",
			kubectl:   []string{"apply", "-f", fleetRolloutManifest},
			release:   "v2",
			wantPhase: phaseHealthy,
		},
		{
			title: "A bad release never turns ready, and is rolled back",
			kubectl: []string{
				"patch", "fleetrollout", rolloutName, "-n", namespace, "--type", "merge",
				"-p", `{"spec":{"release":{"id":"v3","images":{"app":"shop/app:v3-broken"}}}}`,
			},
			release:   "v3",
			wantPhase: phaseRolledBack,
		},
	} {
		if err := a.play(ctx, s); err != nil {
			return err
		}
	}
	fmt.Println("\nThat was the demo. \"make up\" starts the same fleet for your own kubectl.")
	return nil
}

// play starts the release and follows it to its end. Either way, the fleet must end on the good image.
func (a act) play(ctx context.Context, s *sandbox) error {
	fmt.Printf("\n=== %s\n", a.title)
	if err := s.show(ctx, a.kubectl...); err != nil {
		return err
	}
	status, err := follow(ctx, s, a.release)
	if err != nil {
		return err
	}
	if status.Phase != a.wantPhase {
		return fmt.Errorf("release %s ended %s, not %s: %s", a.release, status.Phase, a.wantPhase, status.Message)
	}
	if err := s.awaitImage(ctx, goodImage); err != nil {
		return err
	}
	fmt.Printf("\nCounted in each cluster: %d ready pods of %s, and no others.\n", replicas, goodImage)
	return nil
}
