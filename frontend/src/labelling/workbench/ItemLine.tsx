import { CommentOutlined, RobotOutlined } from "@ant-design/icons";
import { Banner } from "@/ui/Banner";
import { ItemState, modelOf } from "../marks";
import { isEdited, type Sheet } from "./bench";
import { useBenchText } from "./text";
import styles from "./workbench.module.css";

/** Which item this is, and what others have said of it. */
export function ItemLine({ sheet }: { sheet: Sheet }) {
  const [t, { item }] = [useBenchText(), sheet];
  const suggested = sheet.edits.present.find(({ source }) => source === "model");
  const people = [
    item.labeller && t("labelledBy", { name: item.labeller }),
    item.reviewer && t(item.corrected ? "correctedBy" : "reviewedBy", { name: item.reviewer }),
  ];
  return (
    <>
      <header className={styles.itemLine}>
        <h2 aria-live="polite">{t("item", { number: item.number })}</h2>
        <span className="quiet truncate" title={item.path ?? undefined}>
          {item.path}
        </span>
        {suggested && (
          <span className={styles.suggested}>
            <RobotOutlined aria-hidden />
            <span className="truncate">{t("suggested", { model: modelOf(suggested) })}</span>
          </span>
        )}
        {isEdited(sheet) && !sheet.sending && <span className={styles.edited}>{t("edited")}</span>}
        <span className={styles.people}>{people.filter(Boolean).join(" · ")}</span>
        <ItemState state={item.state} />
      </header>
      {item.comment && (
        <div className={styles.comment}>
          <Banner
            label={t("comment")}
            tone="warning"
            icon={<CommentOutlined aria-hidden />}
            cause={t(item.state === "skipped" ? "skippedWith" : "returnedWith")}
          >
            <q>{item.comment}</q>
          </Banner>
        </div>
      )}
    </>
  );
}
