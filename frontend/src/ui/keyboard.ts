/** What a page needs to know before it takes a key for itself. */
export const MODIFIER = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

export const within = (selector: string) => document.activeElement?.closest(selector) != null;
export const inOverlay = () => within("[role=dialog], [role=menu], .ant-modal-wrap, .ant-drawer");
export const typing = () => within("input:not([type=checkbox], [type=radio]), textarea, [contenteditable], .cm-editor");
