import { FolderOpenOutlined } from "@ant-design/icons";
import { Button, Input, Space, Tooltip } from "antd";
import { useState } from "react";
import { BrowseDialog } from "./BrowseDialog";
import { useText } from "./text";

interface PathPickerProps {
  /** The path as a task sees it. */
  value: string | undefined;
  onChange: (value: string) => void;
  disabled?: boolean;
  invalid?: boolean;
  placeholder?: string;
  id?: string;
}

export function PathPicker({ value = "", onChange, disabled, invalid, placeholder, id }: PathPickerProps) {
  const t = useText();
  const [browsing, setBrowsing] = useState(false);

  function choose(path: string) {
    onChange(path);
    setBrowsing(false);
  }

  return (
    <>
      <Space.Compact block>
        <Input
          id={id}
          value={value}
          title={value}
          disabled={disabled}
          status={invalid ? "error" : undefined}
          placeholder={placeholder ?? "/workspaces/shared/…"}
          autoComplete="off"
          spellCheck={false}
          onChange={({ target }) => onChange(target.value)}
        />
        <Tooltip title={t("browse")}>
          <Button
            icon={<FolderOpenOutlined aria-hidden />}
            aria-label={t("browse")}
            disabled={disabled}
            onClick={() => setBrowsing(true)}
          />
        </Tooltip>
      </Space.Compact>
      {browsing && <BrowseDialog start={value} onChoose={choose} onClose={() => setBrowsing(false)} />}
    </>
  );
}
