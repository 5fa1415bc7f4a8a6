// Reads paths, one a line. Prints each declaration's path, dotted name and hash, by go/ast.
package main

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"strings"
)

// shape writes out a syntax tree without its positions.
func shape(value reflect.Value, out *strings.Builder) {
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		if value.IsNil() {
			out.WriteString("nil ")
		} else if inner, ok := value.Interface().(*ast.ParenExpr); ok {
			shape(reflect.ValueOf(inner.X), out)
		} else {
			shape(value.Elem(), out)
		}
	case reflect.Struct:
		out.WriteString(value.Type().Name() + "{")
		for i := 0; i < value.NumField(); i++ {
			name := value.Type().Field(i).Name
			if position, ok := value.Field(i).Interface().(token.Pos); !ok {
				shape(value.Field(i), out)
			} else if name == "Ellipsis" || name == "Assign" { // only a position marks `f(a...)` and an alias
				fmt.Fprint(out, position.IsValid())
			}
		}
		out.WriteString("}")
	case reflect.Slice:
		for i := 0; i < value.Len(); i++ {
			shape(value.Index(i), out)
		}
		out.WriteString(";")
	default:
		fmt.Fprintf(out, "%#v ", value.Interface())
	}
}

func emit(path, name string, parts ...any) {
	var out strings.Builder
	shape(reflect.ValueOf(parts), &out)
	if name != "_" {
		fmt.Printf("%s\t%s\t%x\n", path, name, sha256.Sum256([]byte(out.String())))
	}
}

func emitGroup(path string, group *ast.GenDecl) {
	var values []ast.Expr // a constant without a value repeats the one before it
	for position, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			emit(path, spec.Name.Name, spec)
		case *ast.ValueSpec:
			if spec.Values != nil || group.Tok == token.VAR {
				values = spec.Values
			}
			if len(values) == 0 || !strings.Contains(types.ExprString(values[0]), "iota") {
				position = 0
			}
			for _, name := range spec.Names {
				emit(path, name.Name, group.Tok, spec, values, position)
			}
		}
	}
}

func main() {
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		path := paths.Text()
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		for _, declaration := range file.Decls {
			switch declaration := declaration.(type) {
			case *ast.GenDecl:
				emitGroup(path, declaration)
			case *ast.FuncDecl:
				name := declaration.Name.Name
				if declaration.Recv != nil {
					receiver, _, _ := strings.Cut(types.ExprString(declaration.Recv.List[0].Type), "[")
					name = strings.TrimPrefix(receiver, "*") + "." + name
				}
				emit(path, name, declaration)
			}
		}
	}
}
