"""An application's Spanish or German catalogue, as gettext PO."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from docrelay.relay.generate.generator import Edit, Generator
from docrelay.relay.generate.paperwork import paperwork
from docrelay.relay.generate.words import listed
from docrelay.relay.generate.writing import filled, json_text

# English, Spanish and German. The messages use plurals with no article, so that no word has to agree in gender.
_THINGS = listed(
    """invoices/facturas/Rechnungen, orders/pedidos/Bestellungen, contacts/contactos/Kontakte, tasks/tareas/Aufgaben,
    reports/informes/Berichte, folders/carpetas/Ordner, images/imágenes/Bilder, comments/comentarios/Kommentare,
    payments/pagos/Zahlungen, templates/plantillas/Vorlagen, projects/proyectos/Projekte, notes/notas/Notizen,
    messages/mensajes/Nachrichten, labels/etiquetas/Etiketten, drafts/borradores/Entwürfe, rules/reglas/Regeln,
    bookings/reservas/Buchungen, devices/dispositivos/Geräte, contracts/contratos/Verträge, maps/mapas/Karten,
    groups/grupos/Gruppen, surveys/encuestas/Umfragen, receipts/recibos/Belege, products/productos/Produkte,
    addresses/direcciones/Adressen, reminders/recordatorios/Erinnerungen, attachments/adjuntos/Anhänge,
    accounts/cuentas/Konten, offers/ofertas/Angebote, documents/documentos/Dokumente, events/eventos/Termine,
    invitations/invitaciones/Einladungen, prices/precios/Preise, questions/preguntas/Fragen, lists/listas/Listen,
    suppliers/proveedores/Lieferanten, files/archivos/Dateien, videos/vídeos/Videos, rooms/salas/Räume"""
)
_MESSAGES = (
    "Search {things}/Buscar {things}/{things} suchen",
    "Export {things}…/Exportar {things}…/{things} exportieren …",
    "Import {things} into {app}/Importar {things} en {app}/{things} in {app} importieren",
    "No {things} yet./Todavía no hay {things}./Noch keine {things}.",
    "Delete %(count)s {things}?/¿Eliminar %(count)s {things}?/%(count)s {things} löschen?",
    "%(user)s shared {things} with you./%(user)s compartió {things} contigo./%(user)s hat {things} mit dir geteilt.",
    "{app} could not load {things}./{app} no pudo cargar {things}./{app} konnte keine {things} laden.",
    "Showing %(count)s of %(total)s {things}/Mostrando %(count)s de %(total)s {things}/"
    "Angezeigte {things}: %(count)s von %(total)s",
    'Move {things} to "%(name)s"/Mover {things} a «%(name)s»/{things} nach „%(name)s“ verschieben',
    "You may not edit {things}. Ask %(user)s for access./No puedes editar {things}. Pide acceso a %(user)s./"
    "Du darfst keine {things} bearbeiten. Bitte %(user)s um Zugriff.",
    "{app} keeps {things} for %(days)s days./{app} conserva {things} durante %(days)s días./"
    "{app} bewahrt {things} %(days)s Tage lang auf.",
    "Print {things}/Imprimir {things}/{things} drucken",
    "Sort {things} by date/Ordenar {things} por fecha/{things} nach Datum sortieren",
    "Your plan allows %(limit)s {things}./Tu plan permite %(limit)s {things}./Dein Tarif erlaubt %(limit)s {things}.",
    "Drag {things} here to add them to {app}./Arrastra {things} aquí para que aparezcan en {app}./"
    "Ziehe {things} hierher, um sie zu {app} hinzuzufügen.",
    "Archive {things}/Archivar {things}/{things} archivieren",
    "Last checked for {things}: %(time)s/Última búsqueda de {things}: %(time)s/Zuletzt auf {things} geprüft: %(time)s",
    "Hide {things}/Ocultar {things}/{things} ausblenden",
    "Sync {things} with {app}/Sincronizar {things} con {app}/{things} mit {app} synchronisieren",
    "Too many {things}. Try a filter./Hay un exceso de {things}. Prueba un filtro./Zu viele {things}. Nutze Filter.",
)
_LANGUAGES = ("en", "es", "de")
_COMMENTS = (
    "Keep it under {number} characters, or [the button wraps|it is cut off on phones].",
    "[Shown|Appears] [in the side bar|after signing in|in the {weekday} digest], [often|only] [to admins|on tablets].",
    "{first} [prefers|asked for|queried] the [informal|shorter|older] wording here.",
)
_FOLDERS = listed("admin, billing, editor, mobile, search, settings, sync")
_PLACEHOLDER = re.compile(r"%\((\w+)\)s")


@dataclass(frozen=True)
class Entry:
    path: str
    line: int
    source: str
    translation: str
    comment: str
    flags: tuple[str, ...]

    @property
    def reference(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def state(self) -> str:
        if "fuzzy" in self.flags:
            return "fuzzy"
        return "translated" if self.translation else "untranslated"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def _with_braces(entry: Entry) -> Entry:
    source, translation = (_PLACEHOLDER.sub(r"{\1}", text) for text in (entry.source, entry.translation))
    flags = tuple(flag.replace("python-format", "python-brace-format") for flag in entry.flags)
    return replace(entry, source=source, translation=translation, flags=flags)


class Catalogue(Generator[Entry]):
    characters_a_token = 3.68
    noun = "entries"
    order = "by their #: reference, alphabetically by path and then by line number, lowest first"
    frame = "the header entry"
    separator = "\n"

    def begin(self) -> None:
        draw = self.draw
        self.language = draw.pick(_LANGUAGES[1:])
        self.app = draw.text("{town_start}[Desk|Base|Flow]")
        self.title = f"{self.app} in {'Spanish' if self.language == 'es' else 'German'}"
        self.file = draw.text("[messages|app|{language}].po", language=self.language)
        self.head = (
            f'msgid ""\nmsgstr ""\n"Project-Id-Version: {self.app} {draw.between(1, 9)}.{draw.between(0, 20)}\\n"\n'
            f'"Language: {self.language}\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n\n'
        )
        self.folders = draw.some(_FOLDERS, 3, 5)
        self.unwritten = draw.shuffled(product(_MESSAGES, _THINGS))
        self.lines = draw.shuffled(range(10, 10 + len(self.unwritten)))

    def invent(self) -> Entry:
        draw = self.draw
        message, things = (text.split("/") for text in self.unwritten.pop())
        source, translation = (
            message[column].format(things=things[column], app=self.app)
            for column in (0, _LANGUAGES.index(self.language))
        )
        state = draw.pick(["translated"] * 5 + ["fuzzy", "untranslated"])
        flags = ["fuzzy"] if state == "fuzzy" else []
        if _PLACEHOLDER.search(source):
            flags.append("python-format")
        path = draw.text("{folder}/[views|forms|menus].py", folder=draw.favour_first(self.folders))
        translation = "" if state == "untranslated" else translation
        return Entry(path, self.lines.pop(), source, translation, draw.remark(_COMMENTS, 0.35), tuple(flags))

    def arrange(self) -> None:
        self.records.sort(key=lambda entry: (entry.path, entry.line))

    def spell(self, record: Entry) -> str:
        marked = {"#.": record.comment, "#:": record.reference, "#,": ", ".join(record.flags)}
        comments = "".join(f"{mark} {text}\n" for mark, text in marked.items() if text)
        return f"{comments}msgid {_quoted(record.source)}\nmsgstr {_quoted(record.translation)}\n"

    def distractors(self) -> dict[str, str]:
        return paperwork(self.draw, self.title, self.folders, _COMMENTS)

    def edits(self) -> Iterator[Edit | None]:
        yield self.split(
            "state",
            lambda entry: entry.state,
            "state (fuzzy if so flagged, untranslated if the msgstr is empty, and otherwise translated)",
        )
        yield self.sort(
            "urgency",
            lambda entry: ["untranslated", "fuzzy", "translated"].index(entry.state),
            "by what they need, with the untranslated first (but below the header), then the fuzzy, then the rest",
        )
        app = self.unused("{town_start}[Works|Hub|Pilot]")
        yield self.rename("product", self.app, app, "the product", "in the header, every msgid and every msgstr")
        yield self.edit(
            "brace_placeholders",
            ["string_manipulation", "format_knowledge"],
            [_with_braces(entry) for entry in self.records],
            "The code [now uses|is moving to] str.format. In every msgid and msgstr of {file}, write placeholders like "
            "%(name)s as {braces}, and change the flag python-format to python-brace-format.",
            "The code [now uses|is moving to] the % operator. In every msgid and msgstr of {file}, write placeholders "
            "like {braces} as %(name)s, and change the flag python-brace-format to python-format.",
            braces="{name}",
        )
        yield self.move_out(
            [replace(entry, comment="") for entry in self.records],
            ["reference", "comment"],
            [(entry.reference, entry.comment) for entry in self.records if entry.comment],
            "the `#.` comments (keyed by the text after `#:`)",
            "one `#.` line above the entry's `#:` reference",
        )
        yield self._as_json()

    def _as_json(self) -> Edit:
        entries = [
            {"reference": entry.reference, "msgid": entry.source, "msgstr": entry.translation}
            | filled({"comment": entry.comment, "flags": list(entry.flags)})
            for entry in self.records
        ]
        return self.to_json(
            json_text(entries),
            'It is an array with an object for each entry but the header. Each has the strings "reference" (the text '
            'after `#:`), "msgid" and "msgstr", even if empty. Only where the entry has them, add "comment" (the text '
            'after `#.`) and "flags" (an array of strings).',
            "Each object is a PO entry: its comment on one `#.` line, its reference after `#:`, its flags after `#,`, "
            f"then msgid and msgstr. The header entry is:\n{self.head.rstrip()}",
        )


GENERATOR = Catalogue
