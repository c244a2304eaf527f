package ingress

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/agent/watch"
)

// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingressclasses,verbs=list;watch

// classTypeAnnotation on an IngressClass says whose annotations a controller of another name reads.
const classTypeAnnotation = "fleetroll.io/class-type"

var (
	classKind = networkingv1.SchemeGroupVersion.WithKind("IngressClass")

	// controllers give a built-in class by an IngressClass's spec.controller.
	controllers = map[string]string{
		"higress.io/higress-controller": "higress",
		"mse.alibabacloud.com/ingress":  "mse",
		"ingress.k8s.alibabacloud/alb":  "aliyun-alb",
	}
)

// ingressClasses are all of a cluster's.
type ingressClasses []*networkingv1.IngressClass

func typed[T any](object *unstructured.Unstructured) (*T, error) {
	value := new(T)
	return value, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, value)
}

func (r router) listClasses(ctx context.Context) (ingressClasses, error) {
	classes, err := watch.List(ctx, r.scope.Access.Pass, watch.Query{Kind: classKind}, typed[networkingv1.IngressClass])
	if err != nil {
		return nil, fmt.Errorf("reading IngressClasses: %w", err)
	}
	slices.SortFunc(classes, func(a, b *networkingv1.IngressClass) int { return strings.Compare(a.Name, b.Name) })
	return classes, nil
}

// of returns the name of an Ingress's class, and the IngressClass if there is one.
func (all ingressClasses) of(ingress *networkingv1.Ingress) (string, *networkingv1.IngressClass) {
	name := cmp.Or(ptr.Deref(ingress.Spec.IngressClassName, ""), ingress.Annotations[classAnnotation])
	for _, class := range all {
		if class.Name == name || name == "" && (len(all) == 1 || class.Annotations[networkingv1.AnnotationIsDefaultIngressClass] == "true") {
			return class.Name, class
		}
	}
	return name, nil
}

// controllerOf is the same for two Ingresses that one controller serves.
func (all ingressClasses) controllerOf(ingress *networkingv1.Ingress) string {
	name, class := all.of(ingress)
	if class == nil {
		return name
	}
	return class.Spec.Controller
}

// builtInFor returns the class by which an Ingress's controller is told of a split. Any other
// controller would ignore the annotations, and the steps would pass with nothing split.
func (all ingressClasses) builtInFor(ingress *networkingv1.Ingress, classType string) (class, error) {
	name, ingressClass := all.of(ingress)
	if ingressClass == nil {
		// A controller may serve a name with no IngressClass, or Ingresses that have no class.
		if found, known := builtIn[cmp.Or(classType, name)]; known {
			return found, nil
		}
		return class{}, fmt.Errorf("no IngressClass tells which controller serves it: set its ingressClassName, or ingress.classType if that is one of %s", builtInNames)
	}
	actual := classTypeOf(ingressClass)
	found, known := builtIn[actual]
	switch stated := builtIn[cmp.Or(classType, actual)]; {
	case !known:
		return class{}, fmt.Errorf("its IngressClass %s has the controller %s, which is not known to split requests by annotations: route by an HTTPRoute or a script, "+
			"or annotate the IngressClass with %s if it reads those of %s", name, ingressClass.Spec.Controller, classTypeAnnotation, builtInNames)
	case stated.prefix != found.prefix, stated.mse && !found.mse:
		return class{}, fmt.Errorf("ingress.classType is %s, but its IngressClass %s is of the type %s", classType, name, actual)
	default:
		return found, nil
	}
}

func classTypeOf(class *networkingv1.IngressClass) string {
	known := controllers[class.Spec.Controller]
	// Each further ingress-nginx in a cluster has a name of its own, such as k8s.io/internal-ingress-nginx.
	if name, isOwn := strings.CutPrefix(class.Spec.Controller, "k8s.io/"); isOwn && strings.Contains(name, "nginx") {
		known = defaultClass
	}
	return cmp.Or(class.Annotations[classTypeAnnotation], known)
}
