// Package podtemplate reads pod templates as JSON, so that fields newer than this program's types survive an edit.
package podtemplate

// Containers returns a template's containers and init containers, by name. They are not copies.
func Containers(template map[string]any) map[string]map[string]any {
	containers := map[string]map[string]any{}
	spec, _ := template["spec"].(map[string]any)
	for _, list := range []string{"initContainers", "containers"} {
		items, _ := spec[list].([]any)
		for _, item := range items {
			container, _ := item.(map[string]any)
			if name, named := container["name"].(string); named {
				containers[name] = container
			}
		}
	}
	return containers
}
