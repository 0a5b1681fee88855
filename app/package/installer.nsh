# UNTESTED. What Kith adds to electron-builder's Windows installer, which finds this file by its name.

# electron-builder leaves these two out once customCheckAppRunning is defined, and its own check needs them.
!include "getProcessInfo.nsh"
Var pid

# electron-builder's own check ends a running Kith by force, so Kith is first asked to quit and given six seconds.
!macro customCheckAppRunning
  !insertmacro IS_POWERSHELL_AVAILABLE
  ${If} ${FileExists} "$INSTDIR\${APP_EXECUTABLE_FILENAME}"
    nsExec::Exec /TIMEOUT=10000 '"$INSTDIR\${APP_EXECUTABLE_FILENAME}" --quit'
    Pop $R0
    ${For} $R1 1 6
      !insertmacro FIND_PROCESS "${APP_EXECUTABLE_FILENAME}" $R0
      ${If} $R0 != 0
        ${ExitFor}
      ${EndIf}
      Sleep 1000
    ${Next}
  ${EndIf}
  !insertmacro _CHECK_APP_RUNNING
!macroend

!macro firewall COMMAND
  nsExec::Exec '"$SYSDIR\netsh.exe" advfirewall firewall ${COMMAND}'
  Pop $R0
!macroend

!macro removeFirewallRules
  !insertmacro firewall 'delete rule name=all program="$INSTDIR\${APP_EXECUTABLE_FILENAME}"'
!macroend

!macro customInstall
  # A question from the firewall that was once dismissed has left a rule that blocks, and such a rule wins.
  !insertmacro removeFirewallRules
  # Windows 11 calls every new network public, one's own home included, so the rule is for all kinds.
  !insertmacro firewall 'add rule name="Kith" dir=in action=allow profile=any program="$INSTDIR\${APP_EXECUTABLE_FILENAME}"'
!macroend

!macro customUnInstall
  !insertmacro removeFirewallRules
  ${IfNot} ${isUpdated}
    DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Run" "${APP_ID}"
  ${EndIf}
!macroend
