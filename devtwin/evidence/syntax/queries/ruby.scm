(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(class name: (_) @name) @symbol
(module name: (_) @name) @symbol
(assignment left: [(constant) (scope_resolution)] @name right: (_) @value) @constant
(operator_assignment left: (constant) @name right: (_) @value) @constant @whole
(assignment left: (left_assignment_list (constant) @name) right: (_) @value) @constant @whole
(call !receiver arguments: (argument_list [(method) (singleton_method)])) @wrapper
(argument_list [(method) (singleton_method)]) @wrapper
(call method: (identifier) @_visibility arguments: (argument_list (simple_symbol) @name @symbol @rebinding) (#match? @_visibility "^(private|protected)(_class_method)?$"))
(body_statement (identifier) @section (#any-of? @section "private" "protected" "public"))
(superclass (_) @base)
(call !receiver method: (identifier) @_include arguments: (argument_list (_) @base) (#eq? @_include "include"))
(binary left: (constant) @name operator: "<<" right: (_)) @constant @value @addition
(heredoc_body) @trailer
[(if) (unless) (elsif) (else) (if_modifier) (unless_modifier) (singleton_class)] @branch

(comment) @comment
(program (comment) @condition @freezing (#match? @freezing "^#.*frozen_string_literal: *true"))
(assignment left: (_) @literal right: (string))
(binary left: (_) @mutated operator: "<<")
(call receiver: (_) @mutated method: (_) @_method (#match? @_method "!$|^(clear|concat|force_encoding|insert|prepend|replace)$"))

";" @layout
[(body_statement) (block_body) (then) (else) (do)] @block
(assignment right: (parenthesized_statements . (_) .) @wrapping)
[(block_parameters) (left_assignment_list) (destructured_parameter) (array_pattern)] @tuple
((string) @string (#match? @string "^[\"'][^\\\\]*$"))
(interpolation) @interpolation
((string (interpolation) @interpolation) @string (#match? @string "^\""))
(heredoc_body) @heredoc
[(string) (regex) (subshell) (delimited_symbol) (character) (bare_string) (bare_symbol)] @verbatim

[(identifier) (constant) (self)] @reference
(identifier) @call
(call method: (identifier) @_require arguments: (argument_list (string) @from) (#match? @_require "^require(_relative)?$"))
