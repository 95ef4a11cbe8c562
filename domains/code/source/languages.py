"""The grammars, and what their node types mean to us. A grammar is imported when a file needs it."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module

import tree_sitter


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class Language:
    """Node types by their role.

    Each child of a `block` is a statement. So is each child of a `collection`, if it has many.
    A `declaration` gives its name to all that it holds. A `literal` is one token, with the white space inside it.
    With `spaces_matter`, a space between two words is itself syntax, as between selectors or a command's arguments.
    """

    module: str
    blocks: frozenset[str]
    declarations: frozenset[str]
    literals: frozenset[str]
    collections: frozenset[str] = frozenset()
    spaces_matter: bool = False
    function: str = "language"


def _script(module: str, function: str = "language") -> Language:
    return Language(
        module=module,
        function=function,
        blocks=names("statement_block class_body switch_body switch_case switch_default interface_body enum_body"),
        collections=names("object array object_type"),
        declarations=names(
            "function_declaration generator_function_declaration class_declaration abstract_class_declaration"
            " method_definition interface_declaration enum_declaration type_alias_declaration internal_module"
        ),
        literals=names("string regex"),
    )


def _c_family(module: str) -> Language:
    return Language(
        module=module,
        blocks=names(
            "compound_statement field_declaration_list enumerator_list declaration_list case_statement"
            " preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef"
        ),
        collections=names("initializer_list"),
        declarations=names("function_definition class_specifier struct_specifier union_specifier enum_specifier"),
        literals=names("string_literal raw_string_literal char_literal"),
    )


JAVASCRIPT = _script("tree_sitter_javascript")
TYPESCRIPT = _script("tree_sitter_typescript", "language_typescript")
TSX = _script("tree_sitter_typescript", "language_tsx")
C = _c_family("tree_sitter_c")
CPP = _c_family("tree_sitter_cpp")
GO = Language(
    module="tree_sitter_go",
    blocks=names(
        "block statement_list field_declaration_list interface_type import_spec_list var_spec_list const_declaration"
        " expression_switch_statement type_switch_statement select_statement"
    ),
    collections=names("literal_value"),
    declarations=names("function_declaration method_declaration type_spec"),
    literals=names("interpreted_string_literal raw_string_literal"),
)
RUST = Language(
    module="tree_sitter_rust",
    blocks=names("block declaration_list field_declaration_list enum_variant_list match_block macro_definition"),
    collections=names("array_expression field_initializer_list"),
    declarations=names(
        "function_item function_signature_item struct_item enum_item trait_item impl_item mod_item macro_definition"
    ),
    literals=names("string_literal raw_string_literal lifetime"),
)
JAVA = Language(
    module="tree_sitter_java",
    blocks=names(
        "block class_body interface_body enum_body enum_body_declarations constructor_body annotation_type_body"
        " switch_block switch_block_statement_group module_body"
    ),
    collections=names("array_initializer"),
    declarations=names(
        "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration"
        " method_declaration constructor_declaration"
    ),
    literals=names("string_literal"),
)
C_SHARP = Language(
    module="tree_sitter_c_sharp",
    blocks=names(
        "block declaration_list enum_member_declaration_list switch_body switch_section"
        " preproc_if preproc_else preproc_elif"
    ),
    collections=names("initializer_expression collection_expression switch_expression"),
    declarations=names(
        "class_declaration struct_declaration interface_declaration enum_declaration record_declaration"
        " method_declaration constructor_declaration property_declaration local_function_statement"
    ),
    literals=names("string_literal raw_string_literal interpolated_string_expression character_literal"),
)
RUBY = Language(
    module="tree_sitter_ruby",
    blocks=names("body_statement block_body then else do begin ensure case case_match parenthesized_statements"),
    collections=names("hash array"),
    declarations=names("method singleton_method class module"),
    literals=names("string regex subshell heredoc_body delimited_symbol bare_string bare_symbol"),
)
SHELL = Language(
    module="tree_sitter_bash",
    blocks=names("compound_statement do_group if_statement elif_clause else_clause case_statement case_item subshell"),
    declarations=names("function_definition"),
    literals=names("string heredoc_body expansion"),
    spaces_matter=True,
)
CSS = Language(
    module="tree_sitter_css",
    blocks=names("block keyframe_block_list"),
    declarations=names("rule_set keyframes_statement"),
    literals=names("string_value"),
    spaces_matter=True,
)

BY_EXTENSION = {
    extension: language
    for language, extensions in [
        (TYPESCRIPT, ".ts .mts .cts"),
        (TSX, ".tsx"),
        (JAVASCRIPT, ".js .jsx .mjs .cjs"),
        (GO, ".go"),
        (RUST, ".rs"),
        (JAVA, ".java"),
        (C, ".c"),
        (CPP, ".h .cc .cpp .cxx .hh .hpp .hxx"),  # A header can be either, and C++ reads nearly all of C.
        (C_SHARP, ".cs"),
        (RUBY, ".rb .rake .gemspec"),
        (SHELL, ".sh .bash"),
        (CSS, ".css"),
    ]
    for extension in extensions.split()
}


@cache
def grammar(language: Language) -> tree_sitter.Language:
    return tree_sitter.Language(getattr(import_module(language.module), language.function)())
