(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(class name: (_) @name) @symbol
(module name: (_) @name) @symbol
(assignment left: [(constant) (scope_resolution)] @name right: (_) @value) @constant
(operator_assignment left: (constant) @name right: (_) @value) @constant @whole
(assignment left: (left_assignment_list (constant) @name) right: (_) @value) @constant @whole
(call method: (identifier) @_visibility arguments: (argument_list (method)) (#match? @_visibility "^(private|protected|public)")) @wrapper
(argument_list (method)) @wrapper
(heredoc_body) @trailer
[(if) (unless) (elsif) (else) (if_modifier) (unless_modifier) (singleton_class)] @branch

(comment) @comment

";" @layout
[(body_statement) (block_body) (then) (else) (do)] @block
(assignment right: (parenthesized_statements . (_) .) @wrapping)
[(block_parameters) (left_assignment_list) (destructured_parameter) (array_pattern)] @tuple
((string) @string (#match? @string "^[\"'][^\\\\#]*$"))
[(string) (heredoc_body) (regex) (subshell) (delimited_symbol) (character) (bare_string) (bare_symbol)] @verbatim

[(identifier) (constant) (self)] @reference
(identifier) @call
(call method: (identifier) @_require arguments: (argument_list (string) @from) (#match? @_require "^require(_relative)?$"))
