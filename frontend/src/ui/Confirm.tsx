import { Popconfirm, type PopconfirmProps } from "antd";
import { useId, useRef } from "react";

/** Asks before something is lost. It takes the focus, since the Tab key would reach it only after the whole page. */
export function Confirm(props: PopconfirmProps) {
  const cancel = useId();
  const opener = useRef<Element>(null);

  function follow(open: boolean) {
    if (open) opener.current = document.activeElement;
    else if (opener.current instanceof HTMLElement) opener.current.focus({ preventScroll: true });
  }

  return (
    <Popconfirm
      okButtonProps={{ danger: true }}
      cancelButtonProps={{ id: cancel }}
      styles={{ root: { maxWidth: 420, overflowWrap: "anywhere" } }}
      onOpenChange={follow}
      afterOpenChange={(open) => open && document.getElementById(cancel)?.focus({ preventScroll: true })}
      {...props}
    />
  );
}
