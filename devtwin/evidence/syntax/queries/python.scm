(function_definition name: (_) @name) @function
(assignment left: (identifier) @name right: (lambda)) @function
(class_definition name: (_) @name) @symbol
(type_alias_statement left: (_) @name) @symbol
(assignment left: [(identifier) (attribute)] @name right: (_)? @value) @constant
(assignment left: [(pattern_list (identifier) @name) (tuple_pattern (identifier) @name)] right: (_) @value) @constant @whole
(augmented_assignment left: (identifier) @name right: (_) @value) @constant @whole
; `LIMITS["a"] = 1` and `APPS.append("a")`
(assignment left: (subscript value: (identifier) @name) right: (_)) @constant @value @addition
(expression_statement (call function: (attribute object: (identifier) @name attribute: (_) @_method) (#any-of? @_method "append" "extend" "insert" "add" "update" "setdefault" "remove" "discard" "pop")) @constant @value @addition)
(class_definition superclasses: (_) @_bases body: (block (expression_statement (assignment right: (call function: (_) @_auto)) @counted)) (#match? @_auto "^(enum[.])?auto$") (#not-match? @_bases "StrEnum"))
(delete_statement [(identifier) @name @symbol @rebinding (expression_list (identifier) @name @symbol @rebinding)])
(import_from_statement name: [(dotted_name) @name @symbol @rebinding (aliased_import alias: (_) @name @symbol @rebinding)])
(import_statement name: [(dotted_name) @name @symbol @rebinding (aliased_import alias: (_) @name @symbol @rebinding)])
(lambda) @local
(decorated_definition) @wrapper
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
[(if_statement) (elif_clause) (else_clause) (try_statement) (except_clause) (for_statement) (while_statement) (with_statement)] @branch

(comment) @comment
((expression_statement . [(string) (concatenated_string)] .) @comment (#not-match? @comment "^[rR]?[fF]"))
((comment) @directive @type (#match? @type "^#\\s*type:") (#not-match? @type "^#\\s*type:\\s*ignore"))
[(type) "->"] @type
(typed_parameter ":" @type)
(typed_default_parameter ":" @type)
(assignment ":" @type)
(function_definition type_parameters: (_) @type)

[";" (line_continuation)] @layout
(class_definition superclasses: (_) @layout (#match? @layout "^\\(\\s*\\)$"))
(import_from_statement ["(" ")"] @layout)
[(parenthesized_expression) (parenthesized_list_splat) (with_clause) (tuple) (tuple_pattern)] @wrapping
; The grammar ranks ^ and & wrongly, and is unsure of what await and a star take in.
(binary_operator (parenthesized_expression (binary_operator operator: ["^" "&"])) @code)
(await (parenthesized_expression (binary_operator)) @code)
(binary_operator (parenthesized_expression (await)) @code operator: "**")
[(tuple) (tuple_pattern) (expression_list) (pattern_list) (expression_statement) (subscript) (case_clause) (for_in_clause) (match_statement)] @tuple
(block) @block @aligned
; `a[b]` is a generic type or a subscript, as the grammar pleases.
(generic_type (type_parameter) @spliced)

(string) @string
(concatenated_string) @joined
(interpolation) @interpolation
[(interpolation "=") (format_specifier)] @verbatim
[(integer) (float)] @number

(identifier) @reference
(parameters [(identifier) @variable (list_splat_pattern (_) @variable) (typed_parameter (identifier) @variable) (default_parameter name: (_) @variable) (typed_default_parameter name: (_) @variable)]) @binding
(assignment left: [(identifier) @hoisted (pattern_list (identifier) @hoisted)])
[(global_statement (identifier) @global) (nonlocal_statement (identifier) @global)]
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @comprehension
(with_clause (with_item (as_pattern (as_pattern_target (identifier) @variable)))) @binding
(for_statement left: [(identifier) @variable (pattern_list (identifier) @variable)] right: (_) @binding)
(keyword_argument name: (_) @label)
; `type(self).size` and `self.__class__.size` name `self.size`.
(call function: (identifier) @_type arguments: (argument_list (identifier) @_self ")" @skipped) (#eq? @_type "type") (#eq? @_self "self"))
(call function: (identifier) @_super arguments: (argument_list "(" @skipped . ")" @skipped) (#eq? @_super "super"))
(attribute attribute: (_) @skipped (#eq? @skipped "__class__"))
(call function: [(identifier) @call (attribute attribute: (_) @call)])
(decorator (identifier) @call)
(import_statement name: (_) @import)
(import_from_statement module_name: (_) @from name: (_) @import)
(import_from_statement module_name: (_) @from (wildcard_import))
