(function_definition declarator: (_) @name) @function
(preproc_function_def name: (_) @name) @function
(preproc_def name: (_) @name value: (_)? @value) @constant
(declaration declarator: (init_declarator declarator: (_) @name value: (_) @value) @constant)
(init_declarator declarator: (array_declarator)) @whole
(declaration declarator: [(identifier) (function_declarator) (pointer_declarator) (array_declarator)] @name @prototype)
(type_definition declarator: (_) @name) @symbol
(struct_specifier name: (_) @name body: (_)) @symbol
(union_specifier name: (_) @name body: (_)) @symbol
(enum_specifier name: (_) @name body: (_)) @symbol
(enumerator name: (_) @name value: (_)? @value) @constant
(enumerator !value) @counted
(declaration) @wrapper
(compound_statement) @local
((preproc_if condition: (_) @_condition) @hidden (#eq? @_condition "0"))

(comment) @comment
(parameter_declaration type: (_) @type)
(function_definition type: (_) @type)
(declaration type: (_) @type)

(return_statement (parenthesized_expression) @wrapping)
; To a macro, `F(a,)` has two arguments.
(argument_list "," @code)
[(preproc_def) (preproc_function_def) (preproc_call)] @block
(preproc_params) @block
[(preproc_arg) (preproc_directive)] @loose
(string_literal) @string
(concatenated_string) @joined
[(char_literal) (system_lib_string)] @verbatim

[(identifier) (field_identifier)] @reference
(function_definition declarator: (function_declarator (parameter_list (parameter_declaration declarator: [(identifier) @variable (_ (identifier) @variable .)]))) @binding)
(compound_statement (declaration (init_declarator declarator: [(identifier) @variable (pointer_declarator (identifier) @variable)])) @binding)
(enumerator name: (_) @label)
(call_expression function: (identifier) @call)
(preproc_include path: (_) @from)
