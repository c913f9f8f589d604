; With c.scm.
(class_specifier name: (_) @name body: (_)) @symbol
(alias_declaration name: (_) @name) @symbol
(concept_definition name: (_) @name) @symbol
(namespace_definition name: (_) @name) @scope
(field_declaration declarator: [(function_declarator) (pointer_declarator) (reference_declarator)] @name) @prototype
(field_declaration declarator: (_) @name default_value: (_) @value) @constant
(declaration declarator: (reference_declarator) @name @prototype)
[(template_declaration) (friend_declaration)] @wrapper
; A prototype is part of the function where it gives a default argument.
(_ declarator: (function_declarator parameters: (parameter_list (optional_parameter_declaration))) @name ";") @function
(field_declaration_list (access_specifier) @section)
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)

(raw_string_literal) @verbatim

[(namespace_identifier) (this)] @reference
; The grammar takes the value in `array<int, SIZE>` for a type.
(template_argument_list (type_descriptor type: [(type_identifier) @reference (qualified_identifier name: (type_identifier) @reference)]))
(call_expression function: [(field_expression field: (_) @call) (qualified_identifier name: (_) @call)])
; With `decltype(auto)`, `return (a)` gives a reference.
(function_definition type: (placeholder_type_specifier (decltype)) body: (_ (return_statement (parenthesized_expression) @code)))
