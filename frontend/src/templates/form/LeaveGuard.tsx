import { Modal } from "antd";
import { useEffect } from "react";
import { useBlocker } from "react-router";
import { useFormText } from "./text";

/** As the state of a navigation, it lets that pass. */
export const SAVED = "saved";

export function LeaveGuard({ unsaved }: { unsaved: boolean }) {
  const t = useFormText();
  const blocker = useBlocker(
    ({ nextLocation, historyAction }) => unsaved && (nextLocation.state !== SAVED || historyAction === "POP"),
  );
  useEffect(() => {
    if (!unsaved) return;
    const ask = (event: BeforeUnloadEvent) => event.preventDefault();
    window.addEventListener("beforeunload", ask);
    return () => window.removeEventListener("beforeunload", ask);
  }, [unsaved]);
  return (
    <Modal
      open={blocker.state === "blocked"}
      title={t("leaveQuestion")}
      okText={t("leave")}
      okButtonProps={{ danger: true }}
      cancelText={t("stay")}
      onOk={() => blocker.proceed?.()}
      onCancel={() => blocker.reset?.()}
    >
      {t("leaveExplained")}
    </Modal>
  );
}
