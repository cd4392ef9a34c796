import { useQueryClient } from "@tanstack/react-query";
import { App, Button } from "antd";
import { useEffect, useState } from "react";
import { ApiError, renewCsrfToken } from "@/api/client";
import { useCommonText } from "@/ui/text";
import { useText } from "./text";

const NOTICE = "signed-out";

/** When the session ends, offers to sign in in another tab, so that this one keeps what was typed and carries on. */
export function SessionWatch() {
  const t = useText();
  const common = useCommonText();
  const queries = useQueryClient();
  const { notification } = App.useApp();
  const [ended, setEnded] = useState(false);

  useEffect(() => {
    function note(event: { type: string; action?: { type: string; error?: unknown } }) {
      const error = event.action?.error;
      if (error instanceof ApiError && error.status === 401) setEnded(true);
    }
    const stops = [queries.getQueryCache().subscribe(note), queries.getMutationCache().subscribe(note)];
    return () => stops.forEach((stop) => stop());
  }, [queries]);

  useEffect(() => {
    if (!ended) return;
    async function resume() {
      if (!(await renewCsrfToken())) return;
      setEnded(false);
      await queries.invalidateQueries();
    }
    const onFocus = () => void resume();
    window.addEventListener("focus", onFocus);
    notification.warning({
      key: NOTICE,
      title: t("session.ended"),
      description: t("session.help"),
      duration: false,
      closable: false,
      placement: "bottomLeft",
      actions: (
        <Button type="primary" href="/login/" target="_blank">
          {common("signIn")}
        </Button>
      ),
    });
    return () => {
      window.removeEventListener("focus", onFocus);
      notification.destroy(NOTICE);
    };
  }, [ended, notification, queries, t, common]);

  return null;
}
