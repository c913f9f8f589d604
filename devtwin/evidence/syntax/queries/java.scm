(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(compact_constructor_declaration name: (_) @name) @function
(annotation_type_element_declaration name: (_) @name) @symbol
(class_declaration name: (_) @name) @symbol
(interface_declaration name: (_) @name) @symbol
(enum_declaration name: (_) @name) @symbol
(record_declaration name: (_) @name) @symbol
(annotation_type_declaration name: (_) @name) @symbol
(enum_constant name: (_) @name arguments: (_)? @value) @constant
(enum_constant) @ordinal
(field_declaration (variable_declarator name: (_) @name) @symbol)
(field_declaration (variable_declarator name: (_) @name value: (_) @value) @constant)
(constant_declaration (variable_declarator name: (_) @name value: (_) @value) @constant)
(static_initializer (block (expression_statement (assignment_expression left: (identifier) @name right: (_) @value) @constant)))
(static_initializer (block (expression_statement (method_invocation object: (identifier) @name name: (_) @_method) @constant @value @addition (#any-of? @_method "add" "addAll" "put" "putAll"))))
[(field_declaration) (constant_declaration)] @wrapper
[(superclass (_) @base) (super_interfaces (type_list (_) @base)) (extends_interfaces (type_list (_) @base))]

[(line_comment) (block_comment)] @comment
; The compiler ends the line at an escaped line break.
((line_comment) @directive (#match? @directive "\\\\u+000[aAdD]"))
(formal_parameter type: (_) @type)
(method_declaration type: (_) @type)
(local_variable_declaration type: (_) @type)
[(type_parameters) (type_arguments)] @type

((modifiers) @shuffled (#not-match? @shuffled "@[^@]*@"))
(class_body ";" @layout)
(enum_body "," @layout)
(block ";" @layout)
(enum_body_declarations ";" @layout)
(resource_specification ";" @layout)
[(parenthesized_expression) (inferred_parameters)] @wrapping
[(string_literal) (character_literal)] @verbatim
((string_literal) @indented (#match? @indented "^\"\"\""))

[(identifier) (this) (super)] @reference
(formal_parameters (formal_parameter name: (_) @variable)) @binding
(enhanced_for_statement name: (_) @variable value: (_) @binding)
(lambda_expression parameters: (identifier) @variable @binding)
(local_variable_declaration (variable_declarator name: (_) @variable)) @binding
(method_invocation name: (_) @call)
(method_invocation name: (_) @counting (#any-of? @counting "ordinal" "compareTo"))
(import_declaration (scoped_identifier) @import . ";")
(import_declaration (scoped_identifier) @from (asterisk))
