(function_signature name: (_) @name) @function
(method_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @function
(abstract_class_declaration name: (_) @name) @symbol
(interface_declaration name: (_) @name) @symbol
(type_alias_declaration name: (_) @name) @symbol
(enum_declaration name: (_) @name) @symbol
(internal_module name: (_) @name) @symbol
(enum_assignment name: (_) @name value: (_) @value) @constant
(enum_body name: (_) @name @constant @counted)
(public_field_definition name: (_) @name value: (_)? @value) @constant
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @function
(ambient_declaration) @wrapper
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name value: (_) @value) @constant @initialising
(extends_clause value: (_) @base)
(class_body (decorator) @attribute)

[(type_annotation) (type_parameters) (type_arguments) (type_predicate_annotation) (asserts_annotation) (implements_clause)] @type
(as_expression "as" @type . (_) @type)
(as_expression "as" @type "const" @type)
(satisfies_expression "satisfies" @type . (_) @type)
(non_null_expression "!" @type)
(optional_parameter "?" @type)

(object_type "," @layout)
(interface_body "," @layout)
(union_type . "|" @layout)
(intersection_type . "&" @layout)
(parenthesized_type) @wrapping
(non_null_expression (parenthesized_expression) @code (#match? @code "\\?\\."))
; The grammar is unsure of precedence where `<` could open type arguments.
(binary_expression (parenthesized_expression (binary_expression operator: "<")) @code operator: ["<" ">" "<<" ">>" "+" "-" "*" "/" "%"])
(binary_expression operator: "<" (parenthesized_expression (binary_expression)) @code)
(_ name: (string) @key)
(template_literal_type) @verbatim

(formal_parameters (_ pattern: [(identifier) @variable (object_pattern (shorthand_property_identifier_pattern) @variable)]))
