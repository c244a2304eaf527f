package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// Snapshot is all that a cluster had in etcd at one revision.
type Snapshot struct {
	entries []entry
}

// entry is a key and its value, and span some keys, in the JSON form of etcd's API.
type (
	entry struct {
		Key   []byte `json:"key"`
		Value []byte `json:"value"`
	}
	span struct {
		Key []byte `json:"key"`
		End []byte `json:"range_end,omitempty"`
	}
)

// Snapshot copies the cluster's data while it runs.
func (c *Cluster) Snapshot(ctx context.Context) (Snapshot, error) {
	answer, err := c.env.callEtcd(ctx, "range", c.keys())
	return Snapshot{entries: answer.Entries}, err
}

// Restore kills the API server, puts a snapshot in the place of the cluster's data, and returns
// once a new API server is ready. Revisions go on rising and no watch can resume, as
// after `etcdutl snapshot restore --bump-revision --mark-compacted`.
func (c *Cluster) Restore(ctx context.Context, snapshot Snapshot) error {
	c.apiServer.Kill()
	if _, err := c.env.callEtcd(ctx, "deleterange", c.keys()); err != nil {
		return err
	}
	for _, e := range snapshot.entries {
		if _, err := c.env.callEtcd(ctx, "put", e); err != nil {
			return err
		}
	}
	return c.runAPIServer(ctx)
}

// Revision returns etcd's latest revision. Resource versions are revisions too, so they
// order the writes of all the environment's clusters.
func (e *Environment) Revision(ctx context.Context) (int64, error) {
	answer, err := e.callEtcd(ctx, "range", span{Key: []byte("/")})
	return answer.Header.Revision, err
}

func (c *Cluster) keys() span {
	end := []byte(c.prefix)
	end[len(end)-1]++
	return span{Key: []byte(c.prefix), End: end}
}

type etcdAnswer struct {
	Header struct {
		Revision int64 `json:"revision,string"`
	} `json:"header"`
	Entries []entry `json:"kvs"`
}

// callEtcd uses etcd's JSON gateway, which keeps its client library out of go.mod.
func (e *Environment) callEtcd(ctx context.Context, method string, arguments any) (answer etcdAnswer, err error) {
	body, err := json.Marshal(arguments)
	if err != nil {
		return answer, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.etcdURL+"/v3/kv/"+method, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return answer, err
	}
	if response.StatusCode != http.StatusOK {
		return answer, fmt.Errorf("etcd answers a %s with %s: %s", method, response.Status, body)
	}
	err = json.Unmarshal(body, &answer)
	return answer, err
}
