"""The tool loop."""

from docrelay.editors.loop import ToolLoop as ToolLoop
