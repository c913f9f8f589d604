(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @symbol
(interface_declaration name: (_) @name) @symbol
(trait_declaration name: (_) @name) @symbol
(enum_declaration name: (_) @name) @symbol
(enum_case name: (_) @name value: (_)? @value) @constant
(const_element . (name) @name (_) @value .) @constant
(function_call_expression function: (name) @_define arguments: (arguments . (argument) @name . (argument) @value) (#eq? @_define "define")) @constant
(property_element name: (_) @name default_value: (_)? @value) @constant
[(const_declaration) (property_declaration)] @wrapper
(property_promotion_parameter name: (_) @name default_value: (_) @value) @constant @initialising
[(base_clause (_) @base) (class_interface_clause (_) @base) (use_declaration [(name) (qualified_name)] @base)]
[(if_statement) (else_if_clause) (else_clause)] @branch

(comment) @comment
; Frameworks act on annotations such as @Route.
((comment) @directive (#match? @directive "\\*\\s+@[A-Z][a-z\\\\A-Z]+\\("))
(simple_parameter type: (_) @type)
(property_declaration type: (_) @type)
(_ ":" @type . return_type: (_) @type)

(object_creation_expression (arguments) @layout (#match? @layout "^\\(\\s*\\)$"))
(unset_statement "," @layout)
(array_creation_expression ["array" "(" ")" "[" "]"] @layout) @block
(list_literal ["list" "(" ")" "[" "]"] @layout) @block
(parenthesized_expression) @wrapping
; `(A)()` and `(A)::b` use the constant A.
(function_call_expression function: (parenthesized_expression (name)) @code)
(_ scope: (parenthesized_expression (name)) @code)
([(string) (encapsed_string)] @string (#match? @string "^[\"']([^\\\\$]|\\\\[^nrtvef0-7xu$\"']|\\$[^\\w{\\\\\\x80-\\xff])*$"))
[(string) (encapsed_string) (shell_command_expression) (text)] @verbatim
[(heredoc) (nowdoc)] @indented
[(integer) (float)] @number

[(name) (relative_scope)] @reference
(relative_scope "parent" @reference)
(variable_name (name) @label (#not-eq? @label "this"))
(scoped_property_access_expression name: (variable_name "$" @skipped))
(function_call_expression function: (name) @call)
(member_call_expression name: (name) @call)
(scoped_call_expression name: (name) @call)
(namespace_use_declaration (namespace_use_clause) @import)
(namespace_use_declaration (namespace_name) @from (namespace_use_group (namespace_use_clause) @import))
