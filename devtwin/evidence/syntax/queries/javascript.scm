(field_definition property: (_) @name value: (_)? @value) @constant
(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @function
(class_heritage (_) @base)
(formal_parameters [(identifier) @variable (assignment_pattern left: (identifier) @variable) (object_pattern (shorthand_property_identifier_pattern) @variable)])
