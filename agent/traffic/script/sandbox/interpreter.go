package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"github.com/fleetroll/fleetroll/internal/text"
)

const (
	// chunkName is what the interpreter calls the script.
	chunkName = "script"
	// failureLimit bounds a message, which the script may have written.
	failureLimit = 512
)

var position = regexp.MustCompile(chunkName + `:(\d+): ?`)

// interpreter is a Lua state for one run.
type interpreter struct {
	state *lua.LState
	// libraryCallLine is the line whose library call is running, or 0.
	libraryCallLine atomic.Int64
}

func newInterpreter(ctx context.Context) *interpreter {
	in := &interpreter{state: lua.NewState(lua.Options{SkipOpenLibs: true, CallStackSize: callLimit})}
	in.openLibraries()
	in.state.SetContext(ctx)
	return in
}

func (in *interpreter) run(asked request) Outcome {
	var input any
	if err := json.Unmarshal(asked.Input, &input); err != nil {
		return failure(0, err.Error())
	}
	empties := emptyTables{}
	in.state.SetGlobal("obj", toLua(in.state, input, empties))

	chunk, err := in.state.Load(strings.NewReader(asked.Source), chunkName)
	if err != nil {
		return syntaxFailure(err, asked.Source)
	}
	in.state.Push(chunk)
	if err := in.state.PCall(0, lua.MultRet, nil); err != nil {
		return in.runtimeFailure(err)
	}
	returned := in.state.Get(-1)
	if returned.Type() != lua.LTTable {
		return failure(0, fmt.Sprintf("must return a table, not %s", returned.Type()))
	}
	result, err := toJSON(returned, empties)
	if err != nil {
		return failure(0, "its result "+err.Error())
	}
	return Outcome{Result: result}
}

func syntaxFailure(err error, source string) Outcome {
	if wrapped, ok := errors.AsType[*lua.ApiError](err); ok && wrapped.Cause != nil {
		err = wrapped.Cause
	}
	var unparsed *parse.Error
	var uncompiled *lua.CompileError
	switch {
	case errors.As(err, &unparsed) && unparsed.Pos.Line == parse.EOF:
		return failure(strings.Count(strings.TrimSpace(source), "\n")+1, unparsed.Message+" at the end of the script")
	case errors.As(err, &unparsed):
		return failure(unparsed.Pos.Line, fmt.Sprintf("%s near '%s'", unparsed.Message, unparsed.Token))
	case errors.As(err, &uncompiled):
		return failure(uncompiled.Line, uncompiled.Message)
	default:
		return failure(0, err.Error())
	}
}

func (in *interpreter) runtimeFailure(err error) Outcome {
	var raised *lua.ApiError
	if !errors.As(err, &raised) {
		return failure(0, err.Error())
	}
	message := raised.Object.String()
	line := 0
	// A message has no position of its own after error(value) or error(text, 0).
	if found := position.FindStringSubmatch(message + raised.StackTrace); found != nil {
		line, _ = strconv.Atoi(found[1])
		message = strings.TrimPrefix(message, found[0])
	}
	if limit := context.Cause(in.state.Context()); limit != nil {
		message = limit.Error()
	}
	return failure(line, message)
}

func failure(line int, message string) Outcome {
	message = cmp.Or(text.Line(message[:min(len(message), 2*failureLimit)], failureLimit), "failed with an empty message")
	if line > 0 {
		message = fmt.Sprintf("line %d: %s", line, message)
	}
	return Outcome{Failure: message}
}
