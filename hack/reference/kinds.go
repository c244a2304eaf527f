package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// kindOrder has what users write first, since an object that recurs is described where it is first met.
var kindOrder = []string{"Rollout", "FleetRollout", "FleetCluster", "Decision", "TrafficRouting"}

// kind is one version of a CRD.
type kind struct {
	crd     *apiextensionsv1.CustomResourceDefinition
	version apiextensionsv1.CustomResourceDefinitionVersion
}

func (k kind) rank() int {
	rank := slices.Index(kindOrder, k.crd.Spec.Names.Kind)
	if rank < 0 || !k.version.Storage {
		return len(kindOrder)
	}
	return rank
}

func kindPages() ([]*page, error) {
	files, err := filepath.Glob("config/*/crd/*.yaml")
	if err != nil {
		return nil, err
	}
	var kinds []kind
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := yaml.Unmarshal(source, crd); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, version := range crd.Spec.Versions {
			kinds = append(kinds, kind{crd, version})
		}
	}
	slices.SortStableFunc(kinds, func(a, b kind) int { return cmp.Compare(a.rank(), b.rank()) })

	var described sections
	pages := make([]*page, len(kinds))
	for i, kind := range kinds {
		pages[i] = kind.page(&described)
	}
	return pages, nil
}

func (k kind) page(described *sections) *page {
	names, root := k.crd.Spec.Names, *k.version.Schema.OpenAPIV3Schema
	file, title := names.Singular+".md", names.Kind
	if !k.version.Storage {
		file, title = names.Singular+"-"+k.version.Name+".md", title+" "+k.version.Name
	}
	p := newPage(file, title, root.Description)
	p.paragraph(p.summary)
	p.table([]string{"API version", "Resource", "Scope"},
		[][]string{{code(k.crd.Spec.Group + "/" + k.version.Name), code(names.Plural), string(k.crd.Spec.Scope)}})

	for _, standard := range []string{"apiVersion", "kind", "metadata"} {
		delete(root.Properties, standard)
	}
	own := described.add(file, root)
	p.fields(root, *described, messages("", root))
	for _, section := range own {
		p.heading(section.path)
		if len(section.alsoAt) > 0 {
			p.paragraph("Also at " + strings.Join(section.alsoAt, ", ") + ".")
		}
		p.fields(section.object, *described, nil)
	}
	return p
}

// section is where the fields of an object are described.
type section struct {
	file, path string
	object     schema
	// alsoAt are the other paths on its page that have the same fields.
	alsoAt []string
}

// obscurity leaves what both have to the spec rather than the status, and to canary rather than blueGreen.
func (s *section) obscurity() int {
	return 2*strings.Count(s.path, "status") + strings.Count(s.path, "blueGreen")
}

type sections []*section

func (s sections) find(object schema) *section {
	for _, section := range s {
		if reflect.DeepEqual(section.object.Properties, object.Properties) {
			return section
		}
	}
	return nil
}

// add gives each new object under a root a section, and returns those by path.
func (s *sections) add(file string, root schema) []*section {
	queue := []*section{{object: root}}
	for i := 0; i < len(queue); i++ {
		slices.SortStableFunc(queue[i:], func(a, b *section) int { return cmp.Compare(a.obscurity(), b.obscurity()) })
		parent := queue[i]
		for _, name := range slices.Sorted(maps.Keys(parent.object.Properties)) {
			object, suffix := element(parent.object.Properties[name])
			if len(object.Properties) == 0 {
				continue
			}
			path := strings.TrimPrefix(parent.path+"."+name+suffix, ".")
			switch known := s.find(object); {
			case known == nil:
				queue = append(queue, &section{file: file, path: path, object: object})
				*s = append(*s, queue[len(queue)-1])
			case known.file == file:
				known.alsoAt = append(known.alsoAt, code(path))
			}
		}
	}
	return slices.SortedFunc(slices.Values(queue[1:]), func(a, b *section) int { return cmp.Compare(a.path, b.path) })
}
