(field_definition property: (_) @name value: (_)? @value) @constant
(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @function
(class_heritage (_) @base)
