(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @function
(method_elem name: (_) @name) @function
(var_spec . name: (_) @name value: (expression_list . (func_literal) .)) @function
(type_spec name: (_) @name) @symbol
(type_alias name: (_) @name) @symbol
(const_spec (identifier) @name value: (_)? @value) @constant
(var_spec (identifier) @name value: (_)? @value) @constant
[(const_spec ",") (var_spec "," value: (_))] @whole
((comment) @_embed . [(var_spec) @whole (var_declaration (var_spec) @whole)] (#match? @_embed "^//go:embed "))
(const_spec !value) @counted
((const_spec value: (_) @_value) @counted (#match? @_value "\\biota\\b"))
(function_declaration name: (_) @_init body: (block (statement_list (assignment_statement left: (expression_list . (identifier) @name .) right: (_) @value) @constant @initialising)) (#eq? @_init "init"))
(func_literal) @local
[(const_declaration) (var_declaration) (type_declaration)] @wrapper

(comment) @comment
((comment) @directive (#match? @directive "^//(go:|export |extern |line )"))
(source_file (comment) @condition (#match? @condition "^//go:build "))
; `go test` holds an example against these.
((comment) @_output @directive . (comment)* @directive (#match? @_output "^// ?(Unordered output|Output):"))
(parameter_declaration type: (_) @type)
(_ result: (_) @type)
(type_parameter_list) @type

";" @layout
(for_clause ";" @verbatim)
(expression_switch_statement ";" @verbatim)
(parenthesized_expression) @wrapping
(_ result: (parameter_list) @wrapping)
(statement_list) @block
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @verbatim
[(int_literal) (float_literal)] @number

[(identifier) (field_identifier)] @reference
(_ parameters: (parameter_list (parameter_declaration (identifier) @variable)) @binding)
(short_var_declaration left: (expression_list (identifier) @variable)) @binding
(range_clause left: (expression_list (identifier) @variable) ":=") @binding
((identifier) @label (#eq? @label "_"))
(const_spec (identifier) @label)
(method_declaration receiver: (parameter_list (parameter_declaration name: (_) @self)))
(call_expression function: [(identifier) @call (selector_expression field: (_) @call)])
(import_spec !name path: (_) @package)
(import_spec name: (package_identifier) @alias path: (_) @from)
(import_spec name: (dot) path: (_) @from)
