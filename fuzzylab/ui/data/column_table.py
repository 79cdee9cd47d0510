"""A row for each column of the data: its role, type, scale, bounds and summary."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from fuzzylab.data.columns import Bounds
from fuzzylab.data.dataset import Column, ColumnType, Dataset, Role, Scale
from fuzzylab.data.summaries import Summary
from fuzzylab.data.table import Table
from fuzzylab.plots.theme import theme_of
from fuzzylab.ui.data.table_view import LEFT, ROOT, Index, ItemRole
from fuzzylab.ui.widgets.fields import number_text, parse_number
from fuzzylab.ui.widgets.icons import icon
from fuzzylab.ui.widgets.messages import plain_tooltip

Edit = Callable[[Dataset], Dataset]

NAME, ROLE, TYPE, SCALE, LOW, HIGH, MISSING, SUMMARY = range(8)
_HEADINGS = {
    "Column": "Double-click a name to change it",
    "Role": "Inputs predict the targets. The rows of a group stay together when the data is split.",
    "Type": "Make a number a category if it is only a code",
    "Scale": "With Auto, training chooses between linear and log",
    "At least": "Predictions of a target never go below this. Clear it for no bound.",
    "At most": "Predictions of a target never go above this. Clear it for no bound.",
    "Missing": "A row that lacks an input or a target is dropped",
    "Summary": "The range, the mean and the standard deviation, or the labels",
}
_OPTIONS: dict[int, tuple[str, Sequence[Any]]] = {
    ROLE: ("role", list(Role)),
    TYPE: ("type", list(ColumnType)),
    SCALE: ("scale", list(Scale)),
}


def _applies(column: Column, field: int) -> bool:
    if field == SCALE:
        return column.type is ColumnType.NUMBER and column.role in (Role.INPUT, Role.TARGET)
    has_bounds = column.role is Role.TARGET and column.type is ColumnType.NUMBER
    return has_bounds or field not in (LOW, HIGH)


class _Descriptions(QAbstractTableModel):
    requested = Signal(str, object)

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._view = view
        self.columns: tuple[Column, ...] = ()
        self.table = Table({})
        self.summaries: Mapping[str, Summary] = {}
        self.bounds: Mapping[str, Bounds] = {}

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        title, tip = list(_HEADINGS.items())[section % len(_HEADINGS)]
        answers: dict[int, Any] = {
            0: title,
            ItemRole.ToolTipRole: tip,
            ItemRole.TextAlignmentRole: LEFT,
        }
        return answers.get(role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        field, flags = index.column(), super().flags(index)
        typed = field in (NAME, LOW, HIGH) and _applies(self.columns[index.row()], field)
        return flags | Qt.ItemFlag.ItemIsEditable if typed else flags

    def data(self, index: Index, role: int = 0) -> Any:
        column, field = self.columns[index.row()], index.column()
        if not _applies(column, field):
            return None
        if role == ItemRole.DisplayRole:
            return self._text(column, field)
        if role == ItemRole.EditRole:
            return column.name if field == NAME else self._text(column, field).replace("none", "")
        if role == ItemRole.ToolTipRole and field in (NAME, SUMMARY):
            return plain_tooltip(self._text(column, field))
        if role == ItemRole.ForegroundRole:
            theme = theme_of(self._view.palette())
            if column.role is Role.IGNORED or (field in (LOW, HIGH) and not self.data(index, 2)):
                return QColor(theme.muted)
        if role == ItemRole.FontRole and column.role is Role.TARGET and field in (NAME, ROLE):
            font = QFont(self._view.font())
            font.setBold(True)
            return font
        return None

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        name, field = self.columns[index.row()].name, index.column()

        def bounded(dataset: Dataset) -> Dataset:
            bound = parse_number(value) if value.strip() else None
            return dataset.with_column(name, **{"low" if field == LOW else "high": bound})

        if value == self.data(index, role):
            return True
        if field == NAME:
            self.requested.emit("Rename column", lambda dataset: dataset.renamed(name, value))
        else:
            self.requested.emit("Change bound", bounded)
        return True

    def _text(self, column: Column, field: int) -> str:
        summary = self.summaries.get(column.name)
        if field == NAME:
            return self.table.title(column.name)
        if field in _OPTIONS:
            return str(getattr(column, _OPTIONS[field][0])).capitalize()
        if field in (LOW, HIGH):
            bound = self.bounds[column.name][field - LOW]
            return "none" if bound is None else number_text(bound)
        if field == MISSING:
            return f"{summary.missing:,}" if summary and summary.missing else ""
        reason = column.reason.text if column.reason and column.role is Role.IGNORED else ""
        parts = reason and f"Left out: {reason}", column.formula and f"= {column.formula}", summary
        return " · ".join(str(part) for part in parts if part)


class _DropDownCell(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if index.data():
            place = option.rect.adjusted(option.rect.width() - 26, 3, -8, -3)
            icon("mdi6.chevron-down").paint(painter, place)


class ColumnTable(QTableView):
    """`requested` carries an undo label and an `Edit`. The context menu edits all selected."""

    requested = Signal(str, object)
    formula_requested = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.descriptions = _Descriptions(self)
        self.setModel(self.descriptions)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setHighlightSections(False)
        samples = {ROLE: "Ignored", TYPE: "Category", SCALE: "Linear", LOW: "At l", HIGH: "At m"}
        for field, text in {**samples, MISSING: "Miss", SUMMARY: "0" * 24}.items():
            self.setColumnWidth(field, self.fontMetrics().horizontalAdvance(text) + 40)
        for field in _OPTIONS:
            self.setItemDelegateForColumn(field, _DropDownCell(self))
        self.descriptions.requested.connect(self.requested)
        self.clicked.connect(self._open)
        self.doubleClicked.connect(self._open_formula)

    @property
    def current_column(self) -> Column | None:
        index = self.currentIndex()
        return self.descriptions.columns[index.row()] if index.isValid() else None

    def show_dataset(self, dataset: Dataset, summaries: Mapping[str, Summary]) -> None:
        model, old = self.descriptions, self.descriptions.columns
        model.summaries, model.table = summaries, dataset.table
        model.bounds = {target.name: dataset.bounds(target.name) for target in dataset.targets}
        if len(dataset.columns) == len(old):
            model.columns = dataset.columns
        else:
            model.beginResetModel()
            model.columns = dataset.columns
            model.endResetModel()
            grew = dataset.columns[:-1] == old and old
            first = (dataset.columns[-1:] if grew else dataset.targets or dataset.columns)[0]
            self.setCurrentIndex(model.index(dataset.columns.index(first), NAME))
            # Only once the view has its size can it tell what is out of sight.
            QTimer.singleShot(0, self, lambda: self.scrollTo(self.currentIndex()))
        if [column.name for column in old] != list(dataset.table.names):
            names = (
                model.data(model.index(row, NAME)) for row in range(min(model.rowCount(), 200))
            )
            widest = max(map(self.fontMetrics().horizontalAdvance, names), default=0)
            self.setColumnWidth(NAME, min(max(widest + 30, 90), 220))
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        opening = event.key() in (
            Qt.Key.Key_Return,
            Qt.Key.Key_Enter,
            Qt.Key.Key_Space,
            Qt.Key.Key_F2,
        )
        if opening and self.currentIndex().column() in _OPTIONS:
            self._open(self.currentIndex())
        elif event.key() == Qt.Key.Key_Delete and self.current_column:
            self._remove(self.current_column.name)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (column := self.current_column) is None:
            return
        menu = QMenu(self)
        for field, (title, _) in _OPTIONS.items():
            self._add_options(menu.addMenu(title.capitalize()), field)
        menu.addSeparator()
        menu.addAction("Rename", lambda: self.edit(self.currentIndex().siblingAtColumn(NAME)))
        if column.formula:
            menu.addAction("Edit formula…", lambda: self.formula_requested.emit(column.name))
        menu.addAction("Remove column", lambda: self._remove(column.name))
        _pop_up(menu, event.globalPos())

    def _open(self, index: Index) -> None:
        field = index.column()
        if not _applies(self.descriptions.columns[index.row()], field):
            return
        if field in _OPTIONS:
            menu = QMenu(self)
            self._add_options(menu, field)
            _pop_up(menu, self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
        elif field in (LOW, HIGH):
            self.edit(index)

    def _open_formula(self, index: Index) -> None:
        column = self.descriptions.columns[index.row()]
        if column.formula and index.column() == SUMMARY:
            self.formula_requested.emit(column.name)

    def _add_options(self, menu: QMenu, field: int) -> None:
        attribute, options = _OPTIONS[field]
        rows = [index.row() for index in self.selectionModel().selectedRows()]
        columns = [self.descriptions.columns[row] for row in rows or [self.currentIndex().row()]]
        for option in options:
            edit = partial(_with_option, [column.name for column in columns], option)
            action = menu.addAction(str(option).capitalize())
            action.setCheckable(True)
            action.setChecked(all(getattr(column, attribute) is option for column in columns))
            action.triggered.connect(
                lambda _=False, e=edit: self.requested.emit(f"Change {attribute}", e)
            )

    def _remove(self, name: str) -> None:
        self.requested.emit("Remove column", lambda dataset: dataset.without_column(name))


def _with_option(names: list[str], option: Role | ColumnType | Scale, dataset: Dataset) -> Dataset:
    def changed(dataset: Dataset, name: str) -> Dataset:
        if isinstance(option, Role):
            return dataset.with_role(name, option)
        if isinstance(option, ColumnType):
            return dataset.with_type(name, option)
        return dataset.with_column(name, scale=option)

    return reduce(changed, names, dataset)


def _pop_up(menu: QMenu, place: QPoint) -> None:
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.popup(place)
