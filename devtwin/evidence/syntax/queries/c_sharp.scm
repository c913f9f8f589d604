(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(local_function_statement name: (_) @name) @function
(operator_declaration "operator" @name operator: _ @sign) @function @unscoped
(conversion_operator_declaration "operator" @name type: (_) @sign) @function @unscoped
(destructor_declaration "~" @name name: (_) @sign) @function @unscoped
(indexer_declaration "this" @name) @function
(property_declaration name: (_) @name) @symbol
(property_declaration (modifier "static") name: (_) @name value: (_) @value) @constant
(property_declaration name: (_) @name "=" value: (_) @value) @constant
(event_declaration name: (_) @name) @symbol
(delegate_declaration name: (_) @name) @symbol
(class_declaration name: (_) @name) @symbol
(struct_declaration name: (_) @name) @symbol
(interface_declaration name: (_) @name) @symbol
(record_declaration name: (_) @name) @symbol
(enum_declaration name: (_) @name) @symbol
(enum_member_declaration name: (_) @name value: (_)? @value) @constant
(enum_member_declaration !value) @counted
(field_declaration (variable_declaration (variable_declarator name: (_) @name) @symbol))
(field_declaration (variable_declaration (variable_declarator name: (_) @name "=" (_) @value) @constant))
(constructor_declaration (modifier "static") body: (block (expression_statement (assignment_expression left: (identifier) @name right: (_) @value) @constant @initialising)))
[(field_declaration) (variable_declaration)] @wrapper
(base_list (_) @base)
; Where a branch of an `#if` is a fragment, the grammar leaves all but the first as text.
(preproc_else) @trailer @loose
((preproc_if condition: (_) @_condition) @hidden (#eq? @_condition "false"))

[(comment) (documentation_comment) (preproc_region) (preproc_endregion)] @comment
(parameter type: (_) @type)
(method_declaration returns: (_) @type)
(variable_declaration type: (_) @type)
[(type_parameter_list) (type_parameter_constraints_clause)] @type

"#" @layout
(return_statement (parenthesized_expression) @wrapping)
; `int[,]` and `Map<,>`
(array_rank_specifier "," @code)
(type_argument_list "," @code)
(string_literal) @string
((verbatim_string_literal) @string @raw (#not-match? @string "\"\""))
; clang-format breaks a long string in two.
((binary_expression operator: "+" right: (_) @_text) @joined (#match? @_text "^@?\".*\"$"))
(binary_expression left: (_) @_before operator: "+" @layout right: (_) @_text (#match? @_before "\"$") (#match? @_text "^@?\"([^\"\\\\]|\\\\.)*\"$"))
((parenthesized_expression) @wrapping (#match? @wrapping "^\\((\\s*@?\"([^\"\\\\]|\\\\.)*\"\\s*[+)])+$"))
[(verbatim_string_literal) (raw_string_literal) (interpolated_string_expression) (character_literal)] @verbatim

[(identifier) "this" "base"] @reference
[(method_declaration (parameter_list (parameter name: (_) @variable)) @binding) (constructor_declaration (parameter_list (parameter name: (_) @variable)) @binding)]
(local_declaration_statement (variable_declaration (variable_declarator name: (_) @variable))) @binding
[(argument name: (_) @label) (initializer_expression (assignment_expression left: (identifier) @label))]
(enum_member_declaration name: (_) @label)
(invocation_expression function: [(identifier) @call (generic_name (identifier) @call) (member_access_expression name: (identifier) @call)])
(using_directive !name [(qualified_name) (identifier)] @from)
