(function_declaration name: (_) @name) @function
(secondary_constructor "constructor" @name) @function
(anonymous_initializer "init" @name) @function
(class_declaration name: (_) @name) @symbol
(object_declaration name: (_) @name) @symbol
(type_alias type: (identifier) @name) @symbol
(enum_entry (identifier) @name (value_arguments)? @value) @constant
(enum_entry) @ordinal
(property_declaration (variable_declaration (identifier) @name)) @symbol
(property_declaration (variable_declaration (identifier) @name) "=" . (_) @value) @constant
(property_declaration "val" (variable_declaration (identifier) @name) [(property_delegate) (getter (function_body "="))] @value) @constant
(anonymous_initializer (block (assignment left: (identifier) @name right: (_) @value) @constant @initialising))
(delegation_specifier) @base
(class_parameter ["val" "var"] . (identifier) @name "=" . (_) @value) @constant
[(lambda_literal) (getter) (setter)] @local
; The grammar takes some annotations for an expression of their own.
((annotated_expression) @attribute (#match? @attribute "^@"))
[(getter) (setter)] @trailer

[(line_comment) (block_comment)] @comment
(parameter ":" @type . (_) @type)
(variable_declaration ":" @type . (_) @type)
(function_declaration ":" @type . (_) @type)
(type_parameters) @type

";" @layout
[(enum_class_body "," @layout) (when_entry "," @layout)]
[(return_expression (parenthesized_expression) @wrapping) (property_declaration (parenthesized_expression) @wrapping)]
; On a line of their own these begin a statement, and the grammar reads on.
(binary_expression ["+" "-"] @attached)
(call_expression (value_arguments) @attached)
(index_expression "[" @attached)
(return_expression (_) @attached)
(string_literal) @string
((interpolation) @interpolation (#match? @interpolation "^[$][{]"))
[(multiline_string_literal) (character_literal)] @verbatim
(navigation_expression . (multiline_string_literal) @trimmed @indented (identifier) @_trim (#eq? @_trim "trimIndent"))
(navigation_expression . (multiline_string_literal) @trimmed @margin (identifier) @_trim (#eq? @_trim "trimMargin"))

[(identifier) "this"] @reference
(value_argument . (identifier) @label . "=")
(function_value_parameters (parameter . (identifier) @variable)) @binding
(block (property_declaration (variable_declaration . (identifier) @variable)) @binding)
(navigation_expression (identifier) @counting . (#any-of? @counting "ordinal" "compareTo"))
(call_expression . [(identifier) @call (navigation_expression (identifier) @call .)])
((import (qualified_identifier) @from "*"))
((import) @import (#not-match? @import "\\*"))
