import { BorderOutlined, SendOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useCan } from "@/app/session";
import { needsTicket, type Target } from "./sending";
import { usePlaygroundText } from "./text";

/** A viewer gets no ticket, and so can call only what anyone can. */
export function useMaySend(target: Target): boolean {
  return useCan("developer") || !needsTicket(target);
}

interface SendButtonProps {
  target: Target;
  isBusy: boolean;
  isComplete: boolean;
  onSend: () => void;
  onStop: () => void;
}

/** One button for both, so that it keeps the focus. */
export function SendButton({ target, isBusy, isComplete, onSend, onStop }: SendButtonProps) {
  const [t, maySend] = [usePlaygroundText(), useMaySend(target)];
  return (
    <Button
      type={isBusy ? "default" : "primary"}
      icon={isBusy ? <BorderOutlined aria-hidden /> : <SendOutlined aria-hidden />}
      disabled={!isBusy && !(maySend && isComplete)}
      title={maySend ? undefined : t("needsDeveloper")}
      onClick={({ detail }) => detail < 2 && (isBusy ? onStop : onSend)()}
    >
      {t(isBusy ? "stop" : "send")}
    </Button>
  );
}
