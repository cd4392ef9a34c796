import { Alert, Button, Modal } from "antd";
import { useEffect, useMemo, useRef, useState } from "react";
import { useBlocker } from "react-router";
import { useMe, useProject } from "@/app/session";
import { formatInstant } from "@/ui/time";
import { alike } from "../model/difference";
import type { Version } from "../model/types";
import { useEditor, useEditorStore } from "../store";
import { ConflictDialog } from "./ConflictDialog";
import { type Draft, draftKey, type DraftOwner, keepDrafts, readDraft, removeDraft } from "./drafts";
import { useSavingText } from "./text";

const storage = () => localStorage;

function useOwner(): DraftOwner {
  const [user, project] = [useMe().username, useProject().name];
  return useMemo(() => ({ user, project }), [user, project]);
}

/** The draft found on opening. One of the newest version is applied before the canvas is first drawn. */
export function useRecoveredDraft(): Draft | undefined {
  const store = useEditorStore();
  const owner = useOwner();
  const [draft] = useState(() => {
    const { readOnly, pipeline, base, saved, edit } = store.getState();
    const key = draftKey(owner, pipeline);
    const found = readOnly ? undefined : readDraft(storage, key);
    if (found && alike(found.graph, saved)) return void removeDraft(storage, key);
    if (found?.base === base) edit(() => found.graph);
    return found;
  });
  return draft;
}

/** Whether the work is safe in the browser. While it is not, leaving the page asks first. */
function useKeptDrafts() {
  const store = useEditorStore();
  const owner = useOwner();
  const [kept, setKept] = useState(true);
  const flush = useRef<() => boolean>(() => true);
  useEffect(() => {
    const keeper = keepDrafts(store, storage, owner, setKept);
    flush.current = keeper.flush;
    const listening = new AbortController();
    addEventListener("beforeunload", (event) => keeper.flush() || event.preventDefault(), listening);
    document.addEventListener("visibilitychange", keeper.flush, listening);
    return () => {
      listening.abort();
      keeper.stop();
    };
  }, [store, owner]);
  return { kept, leaving: useBlocker(() => !flush.current()) };
}

export function DraftNotices({ draft, newest }: { draft: Draft | undefined; newest: Version | undefined }) {
  const t = useSavingText();
  const store = useEditorStore();
  const owner = useOwner();
  const { kept, leaving } = useKeptDrafts();
  const outdated = draft && newest && draft.base !== newest.number;
  const [settled, setSettled] = useState(false);
  const restoredStill = useEditor(({ dirty, base }) => dirty && base === draft?.base);
  if (draft && !outdated && !restoredStill && !settled) setSettled(true);

  function resume({ graph, base }: Draft) {
    // It keeps its old base, so saving it meets the newer version as a conflict.
    store.setState({ base });
    store.getState().edit(() => graph);
    setSettled(true);
  }
  function discard() {
    const { edit, saved, pipeline } = store.getState();
    edit(() => saved);
    removeDraft(storage, draftKey(owner, pipeline));
    setSettled(true);
  }

  return (
    <>
      {!kept && <Alert banner type="warning" title={t("draft.notKept")} />}
      {draft && !settled && !outdated && (
        <Alert
          banner
          type="info"
          title={t("draft.restored", { time: formatInstant(draft.at) })}
          closable={{ onClose: () => setSettled(true), closeIcon: true, "aria-label": t("draft.dismiss") }}
          action={
            <Button size="small" type="link" onClick={discard}>
              {t("draft.discard")}
            </Button>
          }
        />
      )}
      {outdated && !settled && (
        <ConflictDialog
          title={t("draft.outdated")}
          explanation={t("draft.outdatedWhy", { base: draft.base, time: formatInstant(draft.at) })}
          theirs={newest}
          mine={draft.graph}
        >
          <Button danger onClick={discard}>
            {t("draft.discard")}
          </Button>
          <Button type="primary" onClick={() => resume(draft)}>
            {t("draft.resume")}
          </Button>
        </ConflictDialog>
      )}
      <Modal
        open={leaving.state === "blocked"}
        title={t("draft.leaveTitle")}
        okText={t("draft.leave")}
        okButtonProps={{ danger: true }}
        onOk={() => leaving.proceed?.()}
        onCancel={() => leaving.reset?.()}
      >
        {t("draft.notKept")}
      </Modal>
    </>
  );
}
