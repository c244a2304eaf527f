package server

import (
	"flag"
	"fmt"
	"log/slog"
	"math"
	"os"
	"runtime/debug"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/fleetroll/fleetroll/internal/version"
)

// gcPercent is half of Go's default. A server's heap is mostly its cache, and it has CPU to spare.
const gcPercent = 50

// Main runs a server's command until a signal ends it, and exits.
func Main(command *cobra.Command) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	logging := flag.NewFlagSet("logging", flag.ContinueOnError)
	klog.InitFlags(logging)
	command.Flags().AddGoFlag(logging.Lookup("v"))
	format := command.Flags().String("log-format", "text", "How to write the log: text, or json for one object a line.")

	command.PreRunE = func(*cobra.Command, []string) error {
		if *format != "text" && *format != "json" {
			return fmt.Errorf("--log-format: %q is neither text nor json", *format)
		}
		if *format == "json" {
			// klog applies -v before it passes a line on.
			handler := slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: slog.Level(math.MinInt)})
			klog.SetLogger(logr.FromSlogHandler(handler))
			klog.CopyStandardLogTo("INFO")
			command.SilenceErrors = true
		}
		ctrl.SetLogger(klog.Background())
		klog.InfoS("Starting", "program", command.Name(), "version", version.String())
		return nil
	}
	command.Args, command.SilenceUsage, command.CompletionOptions.DisableDefaultCmd = cobra.NoArgs, true, true
	version.AddTo(command)

	err := command.ExecuteContext(ctrl.SetupSignalHandler())
	if err != nil && command.SilenceErrors {
		klog.ErrorS(err, "Exiting")
	}
	klog.Flush()
	if err != nil {
		os.Exit(1)
	}
}
