package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"
)

var errTooLarge = fmt.Errorf("is larger than %d MiB", resultLimit>>20)

// emptyTables remembers whether a table came from {} or from []. Any other empty
// table is null, which would drop these from an object that a script passes through.
type emptyTables map[*lua.LTable]any

func toLua(state *lua.LState, value any, empties emptyTables) lua.LValue {
	switch value := value.(type) {
	case bool:
		return lua.LBool(value)
	case float64:
		return lua.LNumber(value)
	case string:
		return lua.LString(value)
	case []any:
		table := state.CreateTable(len(value), 0)
		for _, element := range value {
			table.Append(toLua(state, element, empties))
		}
		if len(value) == 0 {
			empties[table] = value
		}
		return table
	case map[string]any:
		table := state.CreateTable(0, len(value))
		// pairs follows the order of insertion, which must not differ between runs.
		for _, key := range slices.Sorted(maps.Keys(value)) {
			table.RawSetString(key, toLua(state, value[key], empties))
		}
		if len(value) == 0 {
			empties[table] = value
		}
		return table
	default:
		return lua.LNil
	}
}

// toJSON encodes a value compactly, with sorted keys. An error completes "the value ...".
func toJSON(value lua.LValue, empties emptyTables) ([]byte, error) {
	plain, err := (&exporter{empties: empties}).export(value)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(plain)
	if len(encoded) > resultLimit {
		return nil, errTooLarge
	}
	return encoded, err
}

// exporter turns Lua values into Go values.
type exporter struct {
	empties emptyTables
	// enclosing are the tables around the value in hand, and keys lead through them to it.
	enclosing []*lua.LTable
	keys      []lua.LValue
	// size is a lower bound of the encoding. A few tables that share their
	// children can stand for more than would fit in memory.
	size int
}

// flaw says what the value in hand is, and where.
func (e *exporter) flaw(what string) error {
	var path strings.Builder
	for _, key := range e.keys {
		if name, isName := key.(lua.LString); isName {
			path.WriteString("." + string(name))
		} else {
			path.WriteString("[" + key.String() + "]")
		}
	}
	if path.Len() == 0 {
		return errors.New("is " + what)
	}
	return fmt.Errorf("has %s at %s", what, strings.TrimPrefix(path.String(), "."))
}

func (e *exporter) export(value lua.LValue) (any, error) {
	e.size++
	if e.size > resultLimit {
		return nil, errTooLarge
	}
	switch value := value.(type) {
	case *lua.LNilType:
		return nil, nil
	case lua.LBool:
		return bool(value), nil
	case lua.LNumber:
		if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
			return nil, e.flaw("a number that is not finite")
		}
		return float64(value), nil
	case lua.LString:
		// JSON would change its bytes, and could make two keys one.
		e.size += len(value)
		if !utf8.ValidString(string(value)) {
			return nil, e.flaw("a string that is not UTF-8")
		}
		return string(value), nil
	case *lua.LTable:
		return e.exportTable(value)
	default:
		return nil, e.flaw("a " + value.Type().String())
	}
}

func (e *exporter) exportTable(table *lua.LTable) (any, error) {
	switch {
	case slices.Contains(e.enclosing, table):
		return nil, e.flaw("a table that contains itself")
	case len(e.enclosing) == depthLimit:
		return nil, fmt.Errorf("nests more than %d tables", depthLimit)
	}
	e.enclosing = append(e.enclosing, table)
	defer func() { e.enclosing = e.enclosing[:len(e.enclosing)-1] }()

	var array []any
	object := map[string]any{}
	for key, member := table.Next(lua.LNil); key != lua.LNil; key, member = table.Next(key) {
		name, isName := key.(lua.LString)
		e.size += len(name)
		switch {
		case !isName && key != lua.LNumber(len(array)+1):
			return nil, e.flaw("a table whose keys are neither strings nor 1 to n")
		case !utf8.ValidString(string(name)):
			return nil, e.flaw("a table with a key that is not UTF-8")
		}
		e.keys = append(e.keys, key)
		value, err := e.export(member)
		if err != nil {
			return nil, err
		}
		e.keys = e.keys[:len(e.keys)-1]
		if isName {
			object[string(name)] = value
		} else {
			array = append(array, value)
		}
	}
	switch {
	case len(array) > 0 && len(object) > 0:
		return nil, e.flaw("a table with both numbers and strings as keys")
	case len(array) > 0:
		return array, nil
	case len(object) > 0:
		return object, nil
	default:
		return e.empties[table], nil
	}
}
