(function_declaration name: (simple_identifier) @name) @function
((function_declaration name: _ @name) @function (#match? @name "^[-+*/%<>=!&|^~?.]+$"))
(protocol_function_declaration "func" . (_) @name) @function
(init_declaration "init" @name) @function
(deinit_declaration "deinit" @name) @function
(subscript_declaration "subscript" @name) @function
(class_declaration declaration_kind: ["class" "struct" "enum" "actor"] name: (_) @name) @symbol
; An extension has the members of its type, as an heir has.
(class_declaration declaration_kind: "extension" name: (_) @name @base) @scope
(protocol_declaration name: (_) @name) @symbol
(typealias_declaration "typealias" . (_) @name) @symbol
(enum_entry name: (simple_identifier) @name raw_value: (_)? @value) @constant
(class_declaration (inheritance_specifier) @_raw body: (_ (enum_entry name: (_) .) @counted @whole) (#match? @_raw "^U?Int[0-9]*$"))
(property_declaration name: (pattern (simple_identifier) @name)) @symbol
(property_declaration name: (pattern (simple_identifier) @name) value: (_) @value) @constant
(property_declaration (modifiers (property_modifier "static")) name: (pattern (simple_identifier) @name) computed_value: (_) @value) @constant
(protocol_property_declaration name: (pattern (simple_identifier) @name)) @symbol
(class_declaration declaration_kind: "extension" (type_constraints) @condition)
(inheritance_specifier) @base
[(lambda_literal) (computed_property) (willset_didset_block)] @local

[(comment) (multiline_comment)] @comment
[(type_annotation) (type_parameters) (type_constraints)] @type
(parameter ":" @type . (_) @type)
(function_declaration "->" @type . (_) @type)

(statements) @block
(_ condition: (tuple_expression . (_) .) @wrapping)
; The grammar ends a `return` at the end of its line, and Swift does not.
(control_transfer_statement) @spliced
(_ op: _ @spaced)
[(line_string_literal) (raw_string_literal) (regex_literal)] @verbatim
[(integer_literal) (real_literal) (hex_literal) (bin_literal)] @number
(multi_line_string_literal) @indented

[(simple_identifier) "self"] @reference
(_ (parameter name: (simple_identifier) @variable) ")" @binding)
(statements (property_declaration name: (pattern (simple_identifier) @variable)) @binding)
(value_argument_label (_) @label)
(prefix_expression "." @implied target: (simple_identifier))
(call_expression . [(simple_identifier) @call (navigation_expression suffix: (navigation_suffix (_) @call))])
