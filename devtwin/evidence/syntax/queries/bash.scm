(function_definition name: (_) @name) @function
(variable_assignment name: (variable_name) @name value: (_)? @value) @constant
(expansion (variable_name) @name ["=" ":="]) @constant @value
[(declaration_command) (redirected_statement body: (function_definition))] @wrapper
; `A=1 make` sets A for that command only.
(command (variable_assignment)) @local
(command_substitution) @local
[(if_statement) (elif_clause) (else_clause) (case_item)] @branch
(list . (_) @condition ["&&" "||"] @condition (function_definition))

(comment) @comment

";" @layout
(case_item "(" @layout)
(c_style_for_statement ";" @verbatim)
(command_substitution) @wrapping @block
(command) @words
((string) @string (#not-match? @string "\\\\['xuU]"))
(string (command_substitution) @interpolation)
[(string) (raw_string) (ansi_c_string) (translated_string) (expansion) (regex) (extglob_pattern)] @verbatim
(heredoc_body) @lines
(heredoc_redirect "<<-" (heredoc_body) @tabbed)

(variable_name) @reference
(declaration_command "local" [(variable_name) @variable (variable_assignment name: (_) @variable)]) @binding
(command_name (word) @reference @call)
(command name: (_) @_source . argument: (_) @from (#any-of? @_source "source" "."))
(command (variable_assignment name: (_) @label))
