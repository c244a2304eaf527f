package cmd

import (
	"fmt"
	"sync"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/printers"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// report prints what a command has done, unless it has failed.
func report(command *cobra.Command, done string, err error) error {
	if err == nil {
		_, err = fmt.Fprintln(command.OutOrStdout(), done)
	}
	return err
}

// output is kubectl's -o.
type output struct {
	flags *genericclioptions.PrintFlags
	// printer is made once, as it puts --- between documents only if it has printed the one before.
	printer func() (printers.ResourcePrinter, error)
}

func (o output) isSet() bool {
	return *o.flags.OutputFormat != "" || *o.flags.TemplatePrinterFlags.TemplateArgument != ""
}

func addOutput(command *cobra.Command) output {
	flags := genericclioptions.NewPrintFlags("")
	flags.AddFlags(command)
	return output{flags, sync.OnceValues(flags.ToPrinter)}
}

// print writes an object or a list in the format that was asked for, or else the page for a person.
func (c *cluster) print(command *cobra.Command, format output, object runtime.Object, page string) error {
	if !format.isSet() {
		_, err := fmt.Fprint(command.OutOrStdout(), page)
		return err
	}
	printer, err := format.printer()
	if err != nil {
		return err
	}
	// A typed client drops the kind, and the name printer takes only unstructured lists.
	typed := func(object runtime.Object) error {
		kind, err := apiutil.GVKForObject(object, c.Scheme())
		object.GetObjectKind().SetGroupVersionKind(kind)
		return err
	}
	if meta.IsListType(object) {
		if err := meta.EachListItem(object, typed); err != nil {
			return err
		}
	}
	if err := typed(object); err != nil {
		return err
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	return printer.PrintObj(&unstructured.Unstructured{Object: content}, command.OutOrStdout())
}
